"""Draws the face in a given expression and head position, and says where its landmarks went."""

import cv2
import numpy as np
from cv2.typing import MatLike

from annotator.vision.synthetic.movements import FIELD_REACH
from annotator.vision.synthetic.portrait import MOUTH_HALF_WIDTH, REACH, TEXELS, Array, RestingFace

# The picture's shorter side spans this much of the face's coordinates, around this place.
VIEW_SPAN, VIEW_CENTRE = 168, np.array([1.0, -24.0])
# The warp is solved on a grid of this many cells a side, and interpolated between them.
GRID_CELLS = 120
INVERSION_STEPS = 7


def render(face: RestingFace, field: Array, head: Array, size: tuple[int, int]) -> tuple[MatLike, Array]:
    """An RGB picture and its (68, 2) landmarks.

    field: (2, n, n, 2) displacements of the skin above and below the lips.
    head: x and y in face coordinates, and roll in radians.
    """
    scale = min(size) / VIEW_SPAN
    cos, sin = np.cos(head[2]), np.sin(head[2])
    to_picture = scale * np.array([[cos, sin], [-sin, cos]])
    offset = (np.array(size) - 1) / 2 + scale * (head[:2] - VIEW_CENTRE)

    places = face.points[None].astype(np.float32)
    shifts = np.where(face.below_lips[:, None], _look_up(field[1], places)[0], _look_up(field[0], places)[0])
    points = (face.points + shifts) @ to_picture + offset

    # Cell centres, because that is where cv2.resize takes its samples to lie.
    cells = (np.arange(GRID_CELLS) + 0.5) / GRID_CELLS
    grid = np.stack(np.meshgrid(cells * size[0] - 0.5, cells * size[1] - 0.5), axis=-1)
    seen = ((grid - offset) @ np.linalg.inv(to_picture)).astype(np.float32)
    upper, lower = (_origins(layer, seen) for layer in field)
    picture = _draw(face.skin, cv2.resize(np.where(lower[..., 1:] > 0, lower, upper), size))

    # Around the mouth the two layers part: what comes neither from above the lips nor from below is inside.
    margin = round(4 * scale)
    left, top = np.maximum(points[48:].min(axis=0).astype(int) - margin, 0)
    right, bottom = points[48:].max(axis=0).astype(int) + margin
    upper, lower, seen = (cv2.resize(m, size)[top:bottom, left:right] for m in (upper, lower, seen))
    skin = _draw(face.skin, np.where((upper[..., 1:] + lower[..., 1:]) > 0, lower, upper))
    depth = np.minimum(upper[..., 1], -lower[..., 1]) * (abs(upper[..., 0]) < MOUTH_HALF_WIDTH)
    inside = np.clip(depth * 1.6, 0, 1)
    # Pursed lips keep the light off the teeth.
    light = np.interp((points[54, 0] - points[48, 0]) / scale / MOUTH_HALF_WIDTH, (1.5, 1.8), (0.15, 1))
    mouth = cv2.convertScaleAbs(_draw(face.mouth, seen), alpha=light)
    picture[top:bottom, left:right] = cv2.blendLinear(mouth, skin, inside, 1 - inside)
    return picture, points


def _look_up(field: Array, places: MatLike) -> MatLike:
    return cv2.remap(field, places + FIELD_REACH, None, cv2.INTER_LINEAR)


def _origins(field: Array, seen: MatLike) -> MatLike:
    """The places on the resting face that the field moves to the given ones."""
    origins = seen
    for _ in range(INVERSION_STEPS):
        origins = origins + 0.75 * (seen - origins - _look_up(field, origins))
    return origins


def _draw(texture: MatLike, places: MatLike) -> MatLike:
    return cv2.remap(texture, (places + REACH) * TEXELS, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
