"""Video, engines and tracking."""
