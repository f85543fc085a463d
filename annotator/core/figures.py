"""What a statistic gives to a report."""

from typing import Any

# By name, as plain data that JSON can hold.
Figures = dict[str, Any]
