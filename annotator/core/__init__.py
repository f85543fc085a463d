"""Geometry and statistics: arrays in, arrays out."""
