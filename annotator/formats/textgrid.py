"""Praat's TextGrid text files: the long and the short form are read, and the long one is written."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.core.intervals import Interval
from annotator.formats.documents import reading
from annotator.formats.marks import MAX_BYTES, MAX_SECONDS, Mark, MarkFile, Span, on_tiers, with_classes

# Praat reads only texts in quotes, and numbers that stand free. All else is comment, so the forms are one.
TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|![^\n]*|(?<![^\s=])([-+]?\.?\d\S*)')


class _Tokens:
    def __init__(self, path: Path, content: str) -> None:
        self.path, self.content, self.place = path, content, 0
        self.found = (one for one in TOKEN.finditer(content) if one.lastindex)

    def error(self, cause: str) -> BadInput:
        return BadInput(f"{self.path}, line {self.content.count(chr(10), 0, self.place) + 1}: {cause}")

    def _next(self, group: int, kind: str) -> str:
        if (token := next(self.found, None)) is None:
            raise self.error("the file ends too early.")
        self.place = token.start()
        if token.lastindex != group:
            raise self.error(f"{kind} should stand here.")
        return token[group]

    def text(self) -> str:
        return self._next(1, "a text in quotes").replace('""', '"')

    def number(self) -> float:
        typed = self._next(2, "a number")
        try:
            if abs(number := float(typed)) < MAX_SECONDS:
                return number
        except ValueError:
            pass
        raise self.error(f"{typed[:40]!r} is no time or count.")


def read_textgrid(path: Path) -> MarkFile:
    with reading(path, MAX_BYTES):
        # Praat's default is UTF-16, with its mark, for any text beyond ASCII.
        is_wide = path.read_bytes().startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
        content = path.read_text("utf-16" if is_wide else "utf-8-sig")
    if not re.match(r'[^"]*"ooTextFile[^"]*"[^"]*"TextGrid"', content):
        raise BadInput(f"{path}: not a TextGrid text file. In Praat, choose “Save as text file”.")
    if "<absent>" in content.split('"', 5)[4]:
        raise BadInput(f"{path}: has no tiers.")
    tokens = _Tokens(path, content)
    *_, duration_s = tokens.text(), tokens.text(), tokens.number(), tokens.number()
    tiers: list[str] = []
    point_tiers: list[str] = []
    marks = []
    for _ in range(int(tokens.number())):
        kind, name, *_ = tokens.text(), tokens.text(), tokens.number(), tokens.number()
        if kind not in ("IntervalTier", "TextTier"):
            raise tokens.error(f"a tier should start here, and {kind[:40]!r} is no kind of tier.")
        (tiers if kind == "IntervalTier" else point_tiers).append(name)
        for _ in range(int(tokens.number())):
            start_s = tokens.number()
            end_s = tokens.number() if kind == "IntervalTier" else start_s
            if end_s < start_s:
                raise tokens.error("the interval ends before it starts.")
            if (text := tokens.text().strip()) and end_s > start_s:
                marks.append(Mark(name, text, (start_s, end_s)))
    if next(tokens.found, None):
        raise tokens.error("there are more intervals or tiers than the sizes say.")
    if not tiers:
        raise BadInput(f"{path}: has no interval tier.")
    notes = [f"Point tiers are left out: {', '.join(map(repr, point_tiers))}."] if point_tiers else []
    return MarkFile(path, tiers, with_classes(marks), duration_s, notes=notes)


def textgrid_text(intervals: Iterable[Interval], times_s: NDArray[np.float64]) -> str:
    tiers, end_s = on_tiers(intervals, times_s), float(times_s[-1])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *_extent((0, end_s), 0)]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, marks) in enumerate(tiers.items(), start=1):
        filled = _gap_filled(marks, end_s)
        lines += [f"    item [{number}]:", '        class = "IntervalTier"', f'        name = "{name}"']
        lines += [*_extent((0, end_s), 8), f"        intervals: size = {len(filled)}"]
        for place, (span, text) in enumerate(filled, start=1):
            quoted = text.replace('"', '""')
            lines += [f"        intervals [{place}]:", *_extent(span, 12), f'            text = "{quoted}"']
    return "".join(f"{line} \n" if "=" in line and line[0] not in "FO" else f"{line}\n" for line in lines)


def _extent(span: Span, indent: int) -> list[str]:
    return [f"{' ' * indent}xmin = {span[0]:.6f}", f"{' ' * indent}xmax = {span[1]:.6f}"]


def _gap_filled(marks: list[tuple[Span, str]], end_s: float) -> list[tuple[Span, str]]:
    filled, reached = [], 0.0
    for span, text in [*marks, ((end_s, end_s), "")]:
        filled += [((reached, span[0]), ""), (span, text)]
        reached = span[1]
    return [(span, text) for span, text in filled if span[0] < span[1]]
