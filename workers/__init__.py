"""The Celery app and the jobs that it runs."""
