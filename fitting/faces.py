"""Labelled photographs: a .pts file beside each .jpg."""

from collections.abc import Iterator
from pathlib import Path

from annotator.core.geometry import Floats, mirrored_points
from annotator.formats.pts import read_pts
from annotator.vision.decoding import open_media
from annotator.vision.engines.interface import Pixels

FIT = Path(__file__).resolve().parents[2] / "shared" / "data" / "faces" / "fit"


def labelled_faces(folder: Path) -> Iterator[tuple[Pixels, Floats]]:
    for photo in sorted(folder.glob("*.jpg")):
        with open_media(photo) as media:
            yield next(media.frames()).pixels, read_pts(photo.with_suffix(".pts"))


def mirrored(pixels: Pixels, points: Floats) -> tuple[Pixels, Floats]:
    return pixels[:, ::-1].copy(), mirrored_points(points, pixels.shape[1])
