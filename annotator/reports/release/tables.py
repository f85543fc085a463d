"""The tables that every export holds, whatever its formats. One more is one more line in TABLES."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.motion.kinematics import Measured, Summary
from annotator.core.scale import TOTAL
from annotator.formats.face_points import FILING
from annotator.formats.manifest import ABOUT, ENGINE_OUTPUT, NOT_GOLD
from annotator.reports.release.contents import Contents, filing_of, yes_no
from annotator.reports.release.snapshot import Kind

Rows = Iterator[Sequence[Any]]

RECORDING_FACTS = ("split", "loso_fold", "sha256", "width", "height", "frames", "duration_s")
ENTRY_FACTS = (
    *("kind", "frame", "round", "status", "disagreement", "member", "start", "engine", "weights_sha256"),
    *("engine_method", "correction_version", "active_s", "points_moved"),
)
KINEMATICS = ("unit", *Summary.__annotations__)
OF_A_REPETITION = ("repetition", "start_frame", "peak_frame", "end_frame", "unit", *Measured.__annotations__)
EVENT_COLUMNS = (
    *FILING,
    "split",
    "annotator",
    "round",
    "start_s",
    "end_s",
    "start_frame",
    "end_frame",
    "label",
    "side",
)


class Sheet(NamedTuple):
    """It is written if it has a row."""

    header: Sequence[str]
    rows: Callable[[Contents], Rows]


def _people(*facts: str) -> Sheet:
    def rows(contents: Contents) -> Rows:
        people = {part["participant"]: part for part in contents.parts.values() if part["participant"]}
        for code in sorted(people):
            yield code, *map(people[code].get, facts)

    return Sheet(("participant", *facts), rows)


def _recordings(contents: Contents) -> Rows:
    for part in contents.parts.values():
        yield *filing_of(part).values(), *map(part.get, RECORDING_FACTS), yes_no(part["mirrored"])


def _covariates(contents: Contents) -> Rows:
    """No consent covers them, and an age with a diagnosis can identify someone."""
    visits = {(part["participant"], part["visit"]): part["covariates"] for part in contents.parts.values()}
    for visit in () if contents.choices.sharing else sorted(visits):
        yield from ((*visit, *covariate) for covariate in visits[visit])


def _provenance(contents: Contents) -> Rows:
    for kind in Kind:
        for part, entry, answer in contents.answered(kind):
            yield (
                part["recording"],
                *map(entry.get, ENTRY_FACTS),
                yes_no(entry["gold"] and is_usable(answer)),
                yes_no(answer.get("carried")),
                yes_no(entry["calibration_item"]),
                len(answer["intervals"]) if kind == Kind.INTERVALS else None,
                answer["unusable"].strip(),
            )


def _rating_means(contents: Contents) -> Rows:
    for code, own in groupby(contents.gold.ratings, lambda rating: rating.recording):
        given = [{**rating.scores, TOTAL: rating.total} for rating in own]
        for aspect in given[0]:
            if scores := [score for one in given if (score := one[aspect]) is not None]:
                yield *filing_of(contents.parts[code]).values(), aspect, round(fmean(scores), 4), len(scores)


def _events(*, gold: bool) -> Sheet:
    def rows(contents: Contents) -> Rows:
        for part, entry, answer in contents.answered(Kind.INTERVALS):
            if entry["gold"] == gold and is_usable(answer):
                times_s = contents.times_s(part)
                whose = (*filing_of(part).values(), part["split"], entry["member"], entry["round"])
                for event in intervals_of(answer):
                    seconds = (round(time_s, 6) for time_s in event.seconds(times_s))
                    yield *whose, *seconds, event.start_frame, event.end_frame, event.label, event.side

    return Sheet(EVENT_COLUMNS, rows)


def _kinematics(contents: Contents) -> Rows:
    for part in contents.parts.values():
        if figures := part["kinematics"]:
            yield *filing_of(part).values(), *map(figures.get, KINEMATICS)


def _repetitions(contents: Contents) -> Rows:
    for part, figures in contents.repetitions():
        yield *filing_of(part).values(), *map(figures.get, OF_A_REPETITION)


def _left_out(contents: Contents) -> Rows:
    """Without the participant, whose code and group are not to be shared either."""
    for one in contents.left_out:
        yield one.recording, one.what, one.consent


TABLES = {
    "eyebrows.csv": _events(gold=True),
    f"{NOT_GOLD}/eyebrows.csv": _events(gold=False),
    f"{ABOUT}/participants.csv": _people("group", "consent"),
    f"{ABOUT}/covariates.csv": Sheet(("participant", "visit", "covariate", "value"), _covariates),
    f"{ABOUT}/splits.csv": _people("group", "split", "loso_fold"),
    f"{ABOUT}/recordings.csv": Sheet((*FILING, *RECORDING_FACTS, "mirrored"), _recordings),
    f"{ABOUT}/rating_means.csv": Sheet((*FILING, "aspect", "mean", "raters"), _rating_means),
    f"{ABOUT}/provenance.csv": Sheet(
        ("recording", *ENTRY_FACTS, "gold", "carried", "calibration_item", "events", "unusable"), _provenance
    ),
    f"{ENGINE_OUTPUT}/kinematics.csv": Sheet((*FILING, *KINEMATICS), _kinematics),
    f"{ENGINE_OUTPUT}/repetitions.csv": Sheet((*FILING, *OF_A_REPETITION), _repetitions),
    f"{ABOUT}/left_out.csv": Sheet(("recording", "left_out", "consent"), _left_out),
}
