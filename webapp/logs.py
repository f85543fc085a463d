"""A line of JSON for each event, with nothing in it that came from a user, a file or a secret.

Any text may quote a file name, a participant's code or a link, so only what is known to be harmless goes in.
"""

import errno
import logging
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

from pythonjsonlogger.json import JsonFormatter

OWN_PACKAGES = ("annotator", "webapp", "workers")


def _place(file: str, line: int | None) -> str:
    return f"{'/'.join(Path(file).parts[-3:])}:{line}"


def _errors(error: BaseException | None) -> Iterator[dict[str, Any]]:
    """The error and those that led to it: their types, codes and places, without their texts."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        system_code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
        frames = traceback.walk_tb(error.__traceback__)
        yield {
            "type": type(error).__name__,
            "code": system_code or getattr(error, "pgcode", None) or getattr(error, "sqlite_errorname", None),
            "at": [f"{_place(f.f_code.co_filename, line)} {f.f_code.co_name}" for f, line in frames],
        }
        error = error.__cause__ or error.__context__


def _harmless(value: object, *, is_own: bool) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float | UUID) or (is_own and isinstance(value, str)) else "…"


def _message(record: logging.LogRecord) -> str | None:
    is_own = record.name.partition(".")[0] in OWN_PACKAGES
    if not isinstance(record.msg, str) or not (record.args or is_own):
        return None  # A library put it together, from who knows what. Its place in the code says what it was.
    if isinstance(record.args, tuple) and record.args:
        try:
            return record.msg % tuple(_harmless(value, is_own=is_own) for value in record.args)
        except TypeError:
            pass
    return record.msg


class SafeFormatter(JsonFormatter):
    def __init__(self) -> None:
        super().__init__(timestamp="time", json_ensure_ascii=False)

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "at": _place(record.pathname, record.lineno),
        }
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            fields |= {"route": match.route, "status": getattr(record, "status_code", None)}
        if record.exc_info:
            fields["errors"] = list(_errors(record.exc_info[1]))
        return super().format(logging.makeLogRecord({"msg": _message(record) or "", **fields}))


def log_settings(*, in_full: bool = False) -> dict[str, Any]:
    full = {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": full if in_full else {"()": SafeFormatter}},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
            "gunicorn.error": {"handlers": [], "level": "INFO", "propagate": True},
        },
    }
