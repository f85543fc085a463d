"""The one error that is written for the person who caused it."""


class BadInput(Exception):
    """Input that cannot be used. The message is one line that names the cause, and is shown as it is."""


class MissingLibrary(BadInput):
    """The input may be sound, but reading it needs something that is not installed."""
