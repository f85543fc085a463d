"""Releases and exports. docs/releases.md describes what they hold."""
