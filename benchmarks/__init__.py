"""Timings and accuracy figures beside their targets: ./run bench."""
