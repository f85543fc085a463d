"""Counts and users' labels within a sentence."""

import re


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Users' labels on one line, without the control characters that would steer a terminal or break XML."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)
