"""Settings, URLs, the facegold command and the embedded server."""
