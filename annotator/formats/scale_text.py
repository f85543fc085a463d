"""A rating scale as an admin types it: each aspect's name, followed by a line per level."""

import re

from annotator.core.errors import BadInput
from annotator.core.scale import Aspect, Scale

MAX_ASPECTS = 12
MAX_LINE = 300
LEVEL_LINE = re.compile(r"([0-9]+)(?:\s*[.:)=–—-]\s*|\s+|$)(.*)")


def scale_text(scale: Scale) -> str:
    return "\n\n".join(
        "\n".join(
            [
                aspect.name,
                *(f"{level} {text}" for level, text in zip(scale.levels, aspect.anchors, strict=True)),
            ]
        )
        for aspect in scale.aspects
    )


def _anchors_by_aspect(text: str) -> dict[str, list[tuple[int, str]]]:
    aspects: dict[str, list[tuple[int, str]]] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        level = LEVEL_LINE.fullmatch(line)
        if len(line) > MAX_LINE:
            raise BadInput(f"Line {number} is longer than {MAX_LINE} characters.")
        if level and not aspects:
            raise BadInput(f"Line {number} is a level, but no aspect is named above it.")
        if level:
            aspects[next(reversed(aspects))].append((int(level[1]), level[2]))
        elif line.rstrip(":") in aspects:
            raise BadInput(f"Line {number} names the aspect “{line}” a second time.")
        elif line:
            aspects[line.rstrip(":")] = []
    return aspects


def read_scale(name: str, text: str, known: Scale) -> Scale:
    """An aspect that `known` has too keeps its key, and with that its name in exports."""
    aspects = _anchors_by_aspect(text)
    if not 1 <= len(aspects) <= MAX_ASPECTS:
        raise BadInput(f"A scale has 1 to {MAX_ASPECTS} aspects, and this has {len(aspects)}.")
    first_name = next(iter(aspects))
    levels = [level for level, _ in aspects[first_name]]
    known_keys = {aspect.name: aspect.key for aspect in known.aspects}
    keys: dict[str, str] = {}
    for aspect, anchors in aspects.items():
        own = [level for level, _ in anchors]
        if len(own) < 2 or own != list(range(own[0], own[0] + len(own))) or own[-1] > 9:
            raise BadInput(f"“{aspect}” needs two or more lines that start with 0 to 9, counting up by one.")
        if own != levels:
            raise BadInput(
                f"“{aspect}” must have the same levels as “{first_name}”: {levels[0]} to {levels[-1]}."
            )
        key = known_keys.get(aspect) or re.sub(r"\W+", "_", aspect.casefold()).strip("_")
        if key in ("", "total", *keys.values()):
            raise BadInput(f"“{aspect}” needs another name: it is too like another aspect, or the total.")
        keys[aspect] = key
    return Scale(
        name,
        tuple(levels),
        tuple(
            Aspect(keys[aspect], aspect, tuple(text for _, text in anchors))
            for aspect, anchors in aspects.items()
        ),
    )
