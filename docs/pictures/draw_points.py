"""Draws points.svg from the mean shape. In the checkout: .venv/bin/python -m docs.pictures.draw_points"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotator.core.point_guide import ANCHORS, ARCS
from annotator.core.scheme import CONTOURS
from annotator.vision.engines.interface import Floats
from annotator.vision.mean_shape import mean_shape_in

FIXED = {*ANCHORS, *(arc[end] for arc in ARCS for end in (0, -1))}
LIPS = range(48, 68)
LABEL_PX = 16


def label_direction(point: int, face: Floats) -> Floats:
    if point <= 16:
        outwards = face[point] - face[30]
        return outwards / np.linalg.norm(outwards)
    if point in (36, 42, 48):
        return np.array([-1.1, 0])
    if point in (27, 28, 29, 30, 39, 45, 54):
        return np.array([1.1, 0])
    if point in (60, 64):
        return np.array([0.9 if point == 60 else -0.9, -0.6])
    is_below = point in (*range(31, 36), 40, 41, 46, 47, *range(55, 60), 65, 66, 67)
    return np.array([0, 1 if is_below else -1])


def shapes(face: Floats, shown: range, numbered: range) -> Iterator[str]:
    for contour in CONTOURS:
        if contour[0] in shown:
            corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in face[list(contour)])
            yield f'<polyline points="{corners}" fill="none" stroke="#9aa5b1" stroke-width="1.5"/>'
    for point in shown:
        (x, y), fill = face[point], "#1f5fbf" if point in FIXED else "#fff"
        yield f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="{fill}" stroke="#1f5fbf" stroke-width="1.5"/>'
    for point in numbered:
        x, y = face[point] + LABEL_PX * label_direction(point, face)
        yield f'<text x="{x:.0f}" y="{y + 5:.0f}">{point}</text>'


def main() -> None:
    face = mean_shape_in((45, 75, 515, 545))
    mouth = face.copy()
    mouth[[*range(55, 60), 65, 66, 67], 1] += 14  # Parted, to make room for the numbers.
    mouth = (mouth - mouth[LIPS].mean(axis=0)) * 1.9 + (750, 400)
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 585" font-family="sans-serif" '
        'font-size="14" text-anchor="middle" fill="#1c2430">',
        '<rect width="960" height="585" fill="#fff"/>',
        '<text x="150" y="28" font-weight="bold">Their right</text>',
        '<text x="410" y="28" font-weight="bold">Their left</text>',
        '<text x="750" y="285" font-weight="bold">The lips, enlarged</text>',
        *shapes(face, range(68), range(LIPS.start)),
        *shapes(mouth, LIPS, LIPS),
        "</svg>\n",
    ]
    Path(__file__).with_name("points.svg").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
