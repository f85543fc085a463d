"""Landmark engines behind one interface. Start at catalog.py."""
