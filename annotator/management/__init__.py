"""Subcommands of facegold. Each imports its libraries when it runs, so that --help is quick."""
