"""Work that would leave a web process much larger, such as drawing a chart or decoding a frame."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Result = TypeVar("Result")

# The embedded server puts a way here that uses another process. Anywhere else the work is done in place.
elsewhere: Callable[..., Any] | None = None


def aside(work: Callable[..., Result], *arguments: Any) -> Result:
    """The function, its arguments and its result must pickle, and it sees only rows that are committed."""
    return cast(Result, elsewhere(work, *arguments)) if elsewhere else work(*arguments)
