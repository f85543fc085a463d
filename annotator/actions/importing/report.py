"""What an import is told, and what it reports."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["refused", "note", "skipped", "created", "filed"]
OUTCOMES: tuple[Outcome, ...] = ("refused", "note", "skipped", "created", "filed")
RECORDINGS, PARTICIPANTS, FACES, PRE_LABELS = "recordings", "participants", "faces", "pre-labels"
RATINGS, EYEBROWS, SUGGESTIONS, OTHER = "ratings", "eyebrow answers", "eyebrow suggestions", "files and rows"
KINDS = (RECORDINGS, PARTICIPANTS, FACES, PRE_LABELS, RATINGS, EYEBROWS, SUGGESTIONS, OTHER)
MAX_LINES_OF_A_KIND = 10_000


@dataclass(frozen=True)
class Options:
    pattern: str = ""
    # "answers" or "pre-labels". Left empty, only what is known to be people's work counts as answers.
    take_as: str = ""
    annotator: str = "Imported"
    frames_from: int | None = None

    def author(self, report: "Report", is_peoples_work: bool, named: str = "") -> str:
        """Whose answer something is; empty if it is only a start."""
        if not is_peoples_work:
            report.options.add("take_as")
        if not named:
            report.options.add("annotator")
        is_answer = self.take_as == "answers" if self.take_as else is_peoples_work
        return (named or self.annotator) if is_answer else ""


def file_of(place: str) -> str:
    """Without the row or picture, for a cause that many of them share."""
    return place.rpartition(", ")[0] or place


def described_line(line: dict[str, Any]) -> str:
    count = f" ({line['count']})" if line["count"] > 1 else ""
    return f"{line['outcome'].capitalize()}, {line['kind']}{count}: {line['place']}: {line['detail']}".rstrip(
        ": "
    )


class Report:
    def __init__(self, shown: Callable[[object], str]) -> None:
        self._shown = shown
        self._counts: Counter[tuple[Outcome, str]] = Counter()
        self._lines: Counter[tuple[Outcome, str, str, str]] = Counter()
        self._listed: Counter[tuple[Outcome, str]] = Counter()
        self.unlisted = 0
        # The options that bear on these files, and those among them that have yet to be answered.
        self.options: set[str] = set()
        self.questions: set[str] = set()
        self.example = ""
        self.written = False

    def add(self, outcome: Outcome, kind: str, place: object, cause: str = "") -> None:
        """Lines that say the same become one, with a count."""
        self._counts[outcome, kind] += 1
        line = (outcome, kind, str(place), cause)
        if line not in self._lines:
            if self._listed[outcome, kind] == MAX_LINES_OF_A_KIND:
                self.unlisted += 1
                return
            self._listed[outcome, kind] += 1
        self._lines[line] += 1

    def add_message(self, outcome: Outcome, kind: str, message: object) -> None:
        """For a reader's line, which starts with its place."""
        place, _, cause = str(message).partition(": ")
        self.add(outcome, kind, place, cause)

    def as_json(self) -> dict[str, Any]:
        counts = {
            kind: {outcome: self._counts[outcome, kind] for outcome in OUTCOMES if outcome != "note"}
            for kind in KINDS
        }
        lines = sorted(
            self._lines.items(), key=lambda one: (OUTCOMES.index(one[0][0]), KINDS.index(one[0][1]))
        )
        return {
            "written": self.written,
            "counts": {kind: own for kind, own in counts.items() if any(own.values())},
            "changes": sum(own["created"] + own["filed"] for own in counts.values()),
            "refusals": sum(own["refused"] for own in counts.values()),
            "options": sorted(self.options),
            "questions": sorted(self.questions),
            "example": self.example,
            "unlisted": self.unlisted,
            "lines": [
                {
                    "outcome": outcome,
                    "kind": kind,
                    "count": count,
                    "place": self._shown(place),
                    "detail": self._shown(cause),
                }
                for (outcome, kind, place, cause), count in lines
            ],
        }
