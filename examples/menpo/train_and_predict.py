"""Train Menpo's AAM, CLM and SDM on one folder of pictures with .pts files, and run them on another.

Each face of the second folder is fitted from its true box. OUT/aam.zip, clm.zip and sdm.zip then hold a .pts
file for each, ready for facegold's bias report. Install requirements.txt in an environment of its own first.
"""

import argparse
import sys
import time
import warnings
import zipfile
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import menpo.io
import numpy as np
from menpo.feature import igo, ndfeature
from menpo.image import Image
from menpo.shape import PointCloud, bounding_box
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter
from menpofit.clm import CLM, GradientDescentCLMFitter
from menpofit.sdm import RegularizedSDM
from PIL import Image as Pillow
from PIL import ImageOps
from scipy.ndimage import gaussian_filter

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
POINT_COUNT = 68
DIAGONAL_PX = 120
MARGIN = 0.3
LEAST_FACES = 10
ORIENTATIONS = 8


def labelled_pictures(folder: Path) -> list[Path]:
    pictures = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in PICTURE_SUFFIXES)
    found = sorted(path for path in pictures if path.with_suffix(".pts").exists())
    if not found:
        sys.exit(f"{folder}: has no picture with a .pts file of the same name beside it.")
    return found


def read_points(picture: Path) -> np.ndarray:
    """(68, 2) as Menpo has them: y before x, from 0. A point that was not placed is NaN."""
    path = picture.with_suffix(".pts")
    try:
        points = menpo.io.import_landmark_file(path, group="PTS").points
    except (ValueError, IndexError):
        sys.exit(f"{path}: not a .pts file.")
    if len(points) != POINT_COUNT:
        sys.exit(f"{path}: should have {POINT_COUNT} points, but has {len(points)}.")
    return points


def is_plain(points: np.ndarray) -> bool:
    """Every point is placed, and the sides are not swapped as they are for a mirrored recording."""
    return bool(np.isfinite(points).all() and points[36, 1] < points[45, 1])


def box_of(points: np.ndarray) -> PointCloud:
    return bounding_box(np.nanmin(points, axis=0), np.nanmax(points, axis=0))


def cut_out(picture: Path, box: PointCloud) -> tuple[Image, Any]:
    """The face in grey at the models' size, and the transform from there back to the picture."""
    grey = ImageOps.exif_transpose(Pillow.open(picture)).convert("L")
    scale = DIAGONAL_PX / np.hypot(*box.range())
    # Menpo rescales without smoothing, so a large face would come out noisy.
    pixels = gaussian_filter(np.asarray(grey, np.float32) / 255, max(0, 1 / scale - 1) / 2)
    face, to_picture = Image(pixels[None]).crop_to_pointcloud_proportion(
        box, MARGIN, minimum=False, return_transform=True
    )
    face, to_cut = face.rescale(scale, return_transform=True)
    return face, to_cut.compose_before(to_picture)


def training_faces(pictures: list[Path]) -> Iterator[Image]:
    for picture in pictures:
        if is_plain(points := read_points(picture)):
            face, to_picture = cut_out(picture, box_of(points))
            face.landmarks["PTS"] = to_picture.pseudoinverse().apply(PointCloud(points))
            yield face


@ndfeature
def orientations(pixels: np.ndarray) -> np.ndarray:
    """Local histograms of the gradient's direction, as in SIFT. Menpo's own SIFT needs VLFeat compiled."""
    down, across = np.gradient(pixels[0])
    angles = 2 * np.pi * np.arange(ORIENTATIONS)[:, None, None] / ORIENTATIONS
    along = np.maximum(np.cos(angles) * across + np.sin(angles) * down, 0)
    pooled = gaussian_filter(along, (0, 1.5, 1.5))
    contrast = np.sqrt(gaussian_filter((pooled**2).sum(axis=0), 4))
    return (pooled / (contrast + 0.01)).astype(np.float32)


def three_by_three(patch: np.ndarray) -> np.ndarray:
    return patch[:, ::5, ::5]


def train_aam(faces: list[Image]) -> Any:
    model = HolisticAAM(
        faces,
        holistic_features=orientations,
        diagonal=DIAGONAL_PX,
        max_shape_components=20,
        max_appearance_components=100,
    )
    return LucasKanadeAAMFitter(model, n_shape=[3, 15])


def train_clm(faces: list[Image]) -> Any:
    model = CLM(faces, holistic_features=igo, diagonal=DIAGONAL_PX, max_shape_components=20)
    return GradientDescentCLMFitter(model, n_shape=[3, 15])


def train_sdm(faces: list[Image]) -> Any:
    return RegularizedSDM(
        faces,
        holistic_features=orientations,
        patch_features=three_by_three,
        patch_shape=(11, 11),
        diagonal=DIAGONAL_PX,
        n_iterations=2,
        n_perturbations=5,
        alpha=100,
    )


METHODS: dict[str, Callable[[list[Image]], Any]] = {"aam": train_aam, "clm": train_clm, "sdm": train_sdm}


def predict(fitter: Any, pictures: list[Path], folder: Path, target: Path) -> list[float]:
    """Writes the zip. Returns each plain face's mean distance, in per cent of its box's diagonal."""
    errors, content = [], BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for picture in pictures:
            truth = read_points(picture)
            face, to_picture = cut_out(picture, box := box_of(truth))
            try:
                fitted = fitter.fit_from_bb(face, to_picture.pseudoinverse().apply(box)).final_shape
            except (np.linalg.LinAlgError, ValueError) as error:
                print(f"{picture}: no fit ({error})", file=sys.stderr)
                continue  # facegold counts a face without a file as a failure.
            points, pts = to_picture.apply(fitted), BytesIO()
            menpo.io.export_landmark_file(points, pts, extension=".pts")
            archive.writestr(picture.relative_to(folder).with_suffix(".pts").as_posix(), pts.getvalue())
            if is_plain(truth):
                errors.append(100 * np.hypot(*(points.points - truth).T).mean() / np.hypot(*box.range()))
    target.write_bytes(content.getvalue())
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="pictures with .pts files to learn from")
    parser.add_argument("test", type=Path, help="pictures with .pts files of other people")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    wish = parser.parse_args()
    warnings.filterwarnings("ignore", module="menpo")

    learned, tested = labelled_pictures(wish.train), labelled_pictures(wish.test)
    if {path.resolve() for path in learned} & {path.resolve() for path in tested}:
        sys.exit("The two folders share pictures, and a model must not be scored on what it learned from.")
    faces = list(training_faces(learned))
    if len(faces) < LEAST_FACES:
        sys.exit(f"{wish.train}: has {len(faces)} faces with all their points, and needs {LEAST_FACES}.")
    wish.out.mkdir(parents=True, exist_ok=True)
    for name in wish.methods:
        print(f"Training {name.upper()} on {len(faces)} faces…", file=sys.stderr)
        np.random.seed(1)  # Menpo draws its starting shapes from the global generator.
        started_s = time.process_time()
        errors = predict(METHODS[name](faces), tested, wish.test, wish.out / f"{name}.zip")
        mean = f"{np.mean(errors):.3f}%" if errors else "undefined"
        taken = f"{time.process_time() - started_s:.0f} s of CPU"
        print(f"{name.upper()}: mean nRMSE {mean} on {len(errors)} of {len(tested)} faces, {taken}")


if __name__ == "__main__":
    main()
