"""Studies, their recordings, and the work that people do on them."""
