"""Recordings with depth: reading them, keeping the depth without loss, and landmarks in millimetres."""
