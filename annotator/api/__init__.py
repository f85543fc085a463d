"""The REST API that the browser tools and scripts share."""
