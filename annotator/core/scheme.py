"""The 68 points of the Multi-PIE scheme, counted from 0. Left and right are the participant's."""

from dataclasses import dataclass

POINT_COUNT = 68


@dataclass(frozen=True)
class Part:
    key: str
    name: str
    points: range


PARTS = (
    Part("jaw", "Jaw", range(0, 17)),
    Part("right_brow", "Right brow", range(17, 22)),
    Part("left_brow", "Left brow", range(22, 27)),
    Part("nose", "Nose", range(27, 36)),
    Part("right_eye", "Right eye", range(36, 42)),
    Part("left_eye", "Left eye", range(42, 48)),
    Part("outer_lip", "Outer lip", range(48, 60)),
    Part("inner_lip", "Inner lip", range(60, 68)),
)

# Lines drawn through the points; a closed one ends where it starts.
CONTOURS = (
    (*range(0, 17),),
    (*range(17, 22),),
    (*range(22, 27),),
    (*range(27, 31),),
    (*range(31, 36),),
    (*range(36, 42), 36),
    (*range(42, 48), 42),
    (*range(48, 60), 48),
    (*range(60, 68), 60),
)

# MIRROR[i] is point i's counterpart on the other side of the face.
MIRROR = (
    *range(16, -1, -1),
    *range(26, 16, -1),
    *range(27, 31),
    *range(35, 30, -1),
    *(45, 44, 43, 42, 47, 46),
    *(39, 38, 37, 36, 41, 40),
    *range(54, 47, -1),
    *range(59, 54, -1),
    *range(64, 59, -1),
    *range(67, 64, -1),
)
