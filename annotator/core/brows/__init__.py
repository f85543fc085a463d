"""Suggesting eyebrow raises and frowns from tracked points."""
