"""How well engines do on a release’s gold, and for whom they do worse."""
