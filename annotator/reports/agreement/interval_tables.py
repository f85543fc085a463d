"""The tables about eyebrow intervals. Those that take several sets of figures have a row for each."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotator.core.figures import Figures
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column

RECORDINGS = count_column("Recordings")
F1 = Column("F1", "estimate")
KAPPA = Column("Frame-wise κ", "estimate", csv_name="kappa")
MATCHING = (
    "Two events match if they have the same type and share at least half of the time that they cover "
    "together. F1 is the share of all events that have a match, from 0 to 1."
)


def _rows(sets: Mapping[str, Figures], *keys: str) -> list[list[Any]]:
    return [[title, *(one[key] for key in keys)] for title, one in sets.items()]


def between_people(sets: Mapping[str, Figures]) -> Table:
    return Table(
        "intervals",
        "Events that two answers share",
        f"{MATCHING} κ compares the two answers frame by frame, for each brow, beyond chance.",
        [
            Column("Compared"),
            RECORDINGS,
            PARTICIPANTS,
            count_column("Events, A", "n_a"),
            count_column("Events, B", "n_b"),
            count_column("Matched"),
            F1,
            KAPPA,
        ],
        _rows(sets, "recordings", "participants", "n_a", "n_b", "matched", "f1", "kappa"),
    )


def strict(sets: Mapping[str, Figures]) -> Table:
    return Table(
        "suggestions",
        "Suggestions of classes A to C against gold",
        f"{MATCHING} Precision is the matched share of the suggestions, and recall that of the gold events.",
        [
            Column("Compared"),
            RECORDINGS,
            PARTICIPANTS,
            count_column("Suggested"),
            count_column("Gold"),
            F1,
            Column("Precision", "estimate"),
            Column("Recall", "estimate"),
        ],
        _rows(sets, "recordings", "participants", "n_a", "n_b", "f1", "precision", "recall"),
    )


def edges(sets: Mapping[str, Figures]) -> Table:
    return Table(
        "interval_edges",
        "Edges and sides of matched events",
        "The mean distance between the two starts and between the two ends. A shift keeps its sign: above 0, "
        "the second answer is the later one.",
        [
            Column("Compared"),
            Column("Onset, ms", "estimate", 0, "onset_ms"),
            Column("Offset, ms", "estimate", 0, "offset_ms"),
            Column("Onset shift, ms", "estimate", 0, "onset_bias_ms"),
            Column("Offset shift, ms", "estimate", 0, "offset_bias_ms"),
            Column("Same side", "estimate"),
        ],
        _rows(sets, "onset_ms", "offset_ms", "onset_bias_ms", "offset_bias_ms", "same_side"),
    )


def classes(figures: Figures) -> Table:
    return Table(
        "suggestion_classes",
        "Suggestions by class, by any overlap",
        "As in Rauzy and Goujon’s Table 2, a suggestion is right if it touches any gold event, whatever the "
        "type. A gold event is observed in the best class that touches it. Recall leaves out those in X, "
        "where the face is not seen.",
        [
            Column("Class"),
            count_column("Predicted"),
            count_column("Observed"),
            Column("Precision", "number"),
            Column("Recall", "number"),
            Column("Type match", "number"),
            Column("Duration, s", "number", 1, "duration_s"),
        ],
        _rows(
            {f"A–{name[-1]}" if name[1:] else name: row for name, row in figures["classes"].items()},
            *("predicted", "observed", "precision", "recall", "type_match", "duration_s"),
        ),
        ["On conversation, the paper reports precision 0.31 at recall 0.62 for A–C."],
    )


def as_text(figures: Figures) -> Iterator[str]:
    """The tables about two files or folders, for a terminal."""
    sets = {"A and B": figures}
    yield between_people(sets).as_text()
    yield edges(sets).as_text()
    if "classes" in figures:
        yield classes(figures).as_text()
    if figures["f1"]["low"] is not None:
        yield "Brackets hold 95% intervals."
