"""Fits annotator/vision/mean_shape.txt."""

import numpy as np

from annotator.core.geometry import Floats, mirrored_points
from annotator.formats.pts import read_pts
from annotator.vision.mean_shape import FILE
from fitting.faces import FIT


def in_unit_box(points: Floats) -> Floats:
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


def main() -> None:
    mean = np.mean([in_unit_box(read_pts(file)) for file in sorted(FIT.glob("*.pts"))], axis=0)
    np.savetxt(FILE, in_unit_box(mean + mirrored_points(mean, 1)), fmt="%.5f")


if __name__ == "__main__":
    main()
