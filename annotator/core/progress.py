"""How long work tells its caller how far it is."""

from collections.abc import Callable

# Called with the share that is done, from 0 to 1. It may raise to stop the work.
Progress = Callable[[float], None]
