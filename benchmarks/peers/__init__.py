"""The alternatives, measured in the same run as facegold."""
