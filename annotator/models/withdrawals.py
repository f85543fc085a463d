"""Withdrawn participants and deletions that can still be undone."""
