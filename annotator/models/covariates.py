"""What is known of a participant besides their group."""
