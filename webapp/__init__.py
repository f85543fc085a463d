"""Settings, URLs, the facegold command and the embedded server."""

__version__ = "0.1.0.dev0"
