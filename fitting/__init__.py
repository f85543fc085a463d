"""Scripts that fit the small files which the package carries. Run each as python -m fitting.NAME."""
