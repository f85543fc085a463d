"""The protocol of the Toronto NeuroFace data set (Bandini et al.)."""

from typing import NamedTuple

from annotator.core.scale import Aspect, Scale


class ProtocolTask(NamedTuple):
    code: str
    name: str
    is_speech: bool
    repetitions: int


CONTROL_GROUP = "HC"
GROUPS = (CONTROL_GROUP, "ALS", "PS")
GROUP_FOLDERS = {"Healthy controls": CONTROL_GROUP, "ALS": "ALS", "Stroke": "PS"}

TASKS = (
    ProtocolTask("BBP", "Say “Buy Bobby a puppy”", True, 10),
    ProtocolTask("PA", "Repeat /pa/ fast on one breath", True, 3),
    ProtocolTask("PATAKA", "Repeat /pataka/ fast on one breath", True, 3),
    ProtocolTask("BLOW", "Blow out a candle", False, 5),
    ProtocolTask("KISS", "Pucker as for a kiss", False, 5),
    ProtocolTask("OPEN", "Open the jaw fully", False, 5),
    ProtocolTask("SPREAD", "Smile with the lips closed", False, 5),
    ProtocolTask("BIGSMILE", "Give a big smile", False, 5),
    ProtocolTask("BROW", "Raise the eyebrows", False, 5),
)


def graded(normal: str, finding: str) -> tuple[str, ...]:
    # The paper names only the two ends, normal and severe; the words between are ours.
    return (
        f"Normal: {normal}",
        *(f"{grade} {finding}" for grade in ("Slight", "Mild", "Moderate", "Severe")),
    )


SCALE = Scale(
    "NeuroFace",
    (1, 2, 3, 4, 5),
    (
        Aspect("symmetry", "Symmetry", graded("both sides move alike", "asymmetry")),
        Aspect("rom", "Range of motion", graded("full movement", "loss of range")),
        Aspect("speed", "Speed", graded("usual pace", "slowing")),
        Aspect("variability", "Variability", graded("repetitions are alike", "irregularity")),
        Aspect("fatigue", "Fatigue", graded("holds up to the end", "decline")),
    ),
)
