"""What proves who someone is, besides a password."""
