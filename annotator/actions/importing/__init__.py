"""Bulk import. A dry run and a real one take the same steps, so they cannot differ. `run` is the way in."""
