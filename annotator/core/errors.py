"""The one error that is written for the person who caused it."""


class BadInput(Exception):
    """Input that cannot be used. The message is one line that names the cause, and is shown as it is."""


class MissingLibrary(BadInput):
    """The input may be sound, but reading it needs something that is not installed."""


def in_words(error: BadInput | OSError) -> str:
    """The file and the cause, without the system's error number."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    cause = "a file of that name is in the way" if isinstance(error, FileExistsError) else error.strerror
    name = error.filename2 or error.filename
    return f"{name}: {cause}." if name else f"{cause}."
