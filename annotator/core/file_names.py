"""What a file's name and folders say about its recording."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cache
from itertools import takewhile
from operator import eq
from pathlib import PurePath

from annotator.core.errors import BadInput

CODE = re.compile(r"[^\W\d]{1,8}-?\d{1,5}[^\W\d]?|\d{1,3}")
VISIT = re.compile(r"(v|visit|t)?\d{1,3}", re.IGNORECASE)
VISIT_FOLDER = re.compile(r"(v|visit|session|ses)[ _-]?\d{1,3}", re.IGNORECASE)
PATTERN_PIECES = re.compile(r"(\{[^{}]*\}|\*+)")
MAX_PATTERN_GAPS = 16
MAX_LABEL = 40


@dataclass(frozen=True)
class Filing:
    """Who is in a recording, when, and doing what. Empty means not known."""

    participant: str = ""
    group: str = ""
    visit: str = ""
    task: str = ""

    def __or__(self, fallback: "Filing") -> "Filing":
        """Each field of this one, or of the fallback where it is empty."""
        return Filing(*(own or other for own, other in zip(astuple(self), astuple(fallback), strict=True)))


FIELDS = tuple(field.name for field in fields(Filing))


def filing_from_name(file_name: str, task_codes: Collection[str]) -> Filing:
    """Read PARTICIPANT_TASK or PARTICIPANT_VISIT_TASK, as in A002_02_NSM_KISS_color.avi.

    A name without exactly one task gives nothing: the IMG0042 of a camera is no participant.
    """
    words = re.split(r"[_\s]+", PurePath(file_name).stem.strip())
    if len(words) == 1:
        words = words[0].split("-")
    places = [place for place, word in enumerate(words) if word.upper() in task_codes]
    if len(places) != 1:
        return Filing()
    before, task = words[: places[0]], words[places[0]].upper()
    if not (before and CODE.fullmatch(before[0])):
        return Filing(task=task)
    is_visit = len(before) > 1 and VISIT.fullmatch(before[1])
    return Filing(participant=before[0], visit=before[1] if is_visit else "", task=task)


def filing_from_path(name: str, task_codes: Collection[str], groups: Mapping[str, str]) -> Filing:
    """As filing_from_name, and what folders add, as in ALS/P07/visit2/KISS.mp4.

    `groups` gives the group for a folder's name in lower case.
    """
    *folders, file_name = name.split("/")

    def only(found: Collection[str]) -> str:
        return next(iter(found)) if len(found) == 1 else ""

    named = filing_from_name(file_name, task_codes)
    visits = {folder for folder in folders if VISIT_FOLDER.fullmatch(folder)}
    # Only beside a file that is named for nothing but its task: a folder such as batch2 looks like a code.
    is_bare = PurePath(file_name).stem.upper() == named.task
    owner = next((folder for folder in reversed(folders) if folder not in visits), "")
    return named | Filing(
        participant=owner if is_bare and CODE.fullmatch(owner) else "",
        group=only({groups[folder.casefold()] for folder in folders if folder.casefold() in groups}),
        visit=only(visits),
        task=only({folder.upper() for folder in folders if folder.upper() in task_codes}),
    )


class Pattern:
    """Such as {group}/{participant}_{task}_*, for the end of a path without its suffix. * is any text."""

    def __init__(self, text: str) -> None:
        plain = re.sub(
            r"\.[a-z]\w{1,3}$", "", text.strip().replace("\\", "/").strip("/"), flags=re.IGNORECASE
        )
        self.text, self._levels = text, [PATTERN_PIECES.split(level) for level in plain.split("/")]
        gaps = [gap for level in self._levels for gap in level[1::2]]
        named = [gap[1:-1].strip().casefold() for gap in gaps if gap.startswith("{")]
        if not named or not set(named) <= set(FIELDS) or len(set(named)) < len(named):
            raise BadInput(
                f"The pattern {text[:80]!r} should hold some of {{participant}}, {{group}}, {{visit}} and "
                "{task}, each once, and nothing else in braces."
            )
        if len(gaps) > MAX_PATTERN_GAPS:
            raise BadInput(f"The pattern has more than {MAX_PATTERN_GAPS} parts that vary.")
        if re.search(r"[}*]\{|\}\*", plain):
            raise BadInput(
                f"In the pattern {text[:80]!r}, nothing shows where one part ends and the next begins."
            )

    def read(self, name: str) -> Filing | None:
        """None if the name does not fit. A part ends where the text after it first appears."""
        parts = str(PurePath(name).with_suffix("").as_posix()).split("/")[-len(self._levels) :]
        if len(parts) < len(self._levels):
            return None
        found: dict[str, str] = {}
        for pieces, part in zip(self._levels, parts, strict=True):
            if not (match := _expression(tuple(pieces)).fullmatch(part)):
                return None
            found |= {field: text.strip() for field, text in match.groupdict().items()}
        return Filing(**found)


@cache
def _expression(pieces: tuple[str, ...]) -> re.Pattern[str]:
    text = re.escape(pieces[0])
    for place in range(1, len(pieces), 2):
        gap = ".*?" if pieces[place][0] == "*" else f"(?P<{pieces[place][1:-1].strip().casefold()}>.+?)"
        end = "$" if place + 2 == len(pieces) else ""
        # Atomic, so that no pattern can take long over a name.
        text += f"(?>{gap}{re.escape(pieces[place + 1])}{end})"
    return re.compile(text, re.IGNORECASE)


def pieces_of(name: str) -> list[str]:
    """A path without its suffix, as words with the separators between them."""
    return re.split(r"([/_ -]+)", PurePath(name).with_suffix("").as_posix())


def pattern_from_example(name: str, roles: Sequence[str]) -> str:
    """`roles` has a field, or nothing, for each word of the name. Neighbours with one role are one part."""
    pieces, text, last = pieces_of(name), "", None
    for separator, role in zip(["", *pieces[1::2]], roles, strict=False):
        if role != last or "/" in separator:
            text += separator + (f"{{{role}}}" if role else "*")
        last = role
    return re.sub(r"^(\*/)+", "", text) if any(roles) else ""


def common_start(one: Iterable[str], other: Iterable[str]) -> int:
    """How many parts two paths share, from their first on."""
    return sum(takewhile(bool, map(eq, one, other)))


def natural_order(name: str) -> list[str]:
    """A sort key that puts V2 before V10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
