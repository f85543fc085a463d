"""What a study has learned from its corrections."""
