"""What each of the 68 points is called, where it belongs, and how the points hang together."""

from typing import NamedTuple

from annotator.core.scheme import MIRROR, POINT_COUNT


class Description(NamedTuple):
    name: str
    side: str  # the participant's: "right", "left" or "midline"
    where: str


# Smooth curves, along which a point can slide. An eye or a lip is two curves that meet at its corners.
ARCS = (
    (*range(0, 17),),
    (*range(17, 22),),
    (*range(22, 27),),
    (*range(27, 31),),
    (*range(31, 36),),
    (36, 37, 38, 39),
    (36, 41, 40, 39),
    (42, 43, 44, 45),
    (42, 47, 46, 45),
    (*range(48, 55),),
    (48, *range(59, 53, -1)),
    (*range(60, 65),),
    (60, 67, 66, 65, 64),
)

# Points inside an arc that anatomy fixes, so that spacing points evenly leaves them alone.
ANCHORS = (8, 33, 50, 51, 52, 57, 62, 66)

# Upper and lower points that meet when an eye or the mouth closes.
FACING = ((37, 41), (38, 40), (43, 47), (44, 46), (61, 67), (62, 66), (63, 65))
# Each outer lip point beside the inner one that it must not pass, the upper first.
LIP_EDGES = ((50, 61), (51, 62), (52, 63), (65, 56), (66, 57), (67, 58))

_JAW = "On the face's outline, evenly spaced between the ear and the chin."
_BROW = "On the brow's upper edge, evenly spaced between its ends."
_BRIDGE = "On the ridge of the nose, evenly spaced between its root and its tip."
_LID = "On the lid's margin, where it meets the eye, a third of the way from the {} corner."
_LOWER_LIP = "On the lower lip's border with the skin, a third of the way from the {}."
_INNER_LIP = "On the {} lip's inner edge, {}. Closed lips share one line."

# The right side and the midline. The left side mirrors them.
_NAMES = {
    0: ("Start of the jaw line", "On the face's outline in front of the ear, about level with the eye."),
    **{point: (f"Jaw line, {point} of 7 from the ear", _JAW) for point in range(1, 8)},
    8: ("Chin (menton)", "The lowest point of the chin's outline, in its middle."),
    17: ("Outer end of the brow", "Where the brow ends towards the temple."),
    18: ("Brow, outer quarter", _BROW),
    19: ("Middle of the brow", _BROW),
    20: ("Brow, inner quarter", _BROW),
    21: ("Inner end of the brow", "Where the brow ends towards the nose."),
    27: ("Root of the nose (sellion)", "The deepest point of the bridge, between the eyes."),
    28: ("Upper bridge of the nose", _BRIDGE),
    29: ("Lower bridge of the nose", _BRIDGE),
    30: ("Tip of the nose (pronasale)", "The point of the nose that stands out most."),
    31: ("Base of the nostril wing (subalare)", "Below the nostril's outer edge, where it meets the lip."),
    32: ("Below the nostril", "On the base of the nose, halfway between the wing and the middle."),
    33: ("Base of the nose (subnasale)", "Where the wall between the nostrils meets the upper lip."),
    36: ("Outer eye corner (exocanthion)", "Where the two lids meet towards the temple."),
    37: ("Upper lid, outer third", _LID.format("outer")),
    38: ("Upper lid, inner third", _LID.format("inner")),
    39: ("Inner eye corner (endocanthion)", "Where the two lids meet towards the nose."),
    40: ("Lower lid, inner third", _LID.format("inner")),
    41: ("Lower lid, outer third", _LID.format("outer")),
    48: ("Mouth corner (cheilion)", "Where the outer borders of the two lips meet."),
    49: ("Upper lip, side", "On the upper lip's border with the skin, halfway from the corner to the peak."),
    50: ("Peak of the upper lip (crista philtri)", "The top of the Cupid's bow on this side."),
    51: ("Middle of the upper lip (labiale superius)", "The dip of the Cupid's bow."),
    57: ("Middle of the lower lip (labiale inferius)", "On the lower lip's border with the skin."),
    58: ("Lower lip, near the middle", _LOWER_LIP.format("middle")),
    59: ("Lower lip, near the corner", _LOWER_LIP.format("corner")),
    60: ("Inner mouth corner", "Where the inner edges of the two lips meet."),
    61: ("Inner upper lip, side", _INNER_LIP.format("upper", "below the peak of the Cupid's bow")),
    62: ("Inner upper lip, middle (stomion superius)", _INNER_LIP.format("upper", "in the middle")),
    66: ("Inner lower lip, middle (stomion inferius)", _INNER_LIP.format("lower", "in the middle")),
    67: ("Inner lower lip, side", _INNER_LIP.format("lower", "facing its partner on the upper lip")),
}


def _describe(point: int) -> Description:
    if point not in _NAMES:
        return _describe(MIRROR[point])._replace(side="left")
    name, where = _NAMES[point]
    return Description(name, "midline" if MIRROR[point] == point else "right", where)


DESCRIPTIONS = tuple(_describe(point) for point in range(POINT_COUNT))
