"""From an original with depth to a colour video and a depth store.

The original is a RealSense file, or a zip of a depth folder: see docs/depth.md.
"""

import json
import math
import os
import re
import shutil
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from PIL import Image

from annotator.core.errors import BadInput
from annotator.vision.atomic import UNFINISHED
from annotator.vision.decoding import open_media
from annotator.vision.depth import realsense
from annotator.vision.depth.colour import write_colour
from annotator.vision.depth.rig import Depth, Rig, ray_grid
from annotator.vision.depth.store import write_depth
from annotator.vision.photos import FORMATS, read_photo
from annotator.vision.recording_files import RecordingFiles
from annotator.vision.suffixes import DEPTH_SUFFIXES, INTRINSICS, PHOTO_SUFFIXES, VIDEO_SUFFIXES

SOUND = "sound.wav"
MAX_INTRINSICS_BYTES = 100_000


def _head(path: Path, size_bytes: int = 16) -> bytes:
    with path.open("rb") as file:
        return file.read(size_bytes)


def has_depth(path: Path) -> bool:
    if realsense.suffix_of(_head(path)):
        return True
    if _head(path).startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return bool({INTRINSICS, SOUND} & set(archive.namelist()))
    return False


def _number(facts: Any, name: str) -> float:
    value = facts.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise BadInput(f"{INTRINSICS} needs {name}, a number above 0")
    return float(value)


def _intrinsics(path: Path) -> dict[str, Any]:
    try:
        facts = dict(json.loads(_head(path, MAX_INTRINSICS_BYTES)))
        if matrix := facts.get("intrinsic_matrix"):  # Open3D's, column by column.
            facts |= {"fx": matrix[0], "fy": matrix[4], "cx": matrix[6], "cy": matrix[7]}
    except (ValueError, TypeError, LookupError, RecursionError):
        raise BadInput(f"{INTRINSICS} is not a JSON object with fx, fy, cx, cy and depth_scale") from None
    return {"cx": facts.get("ppx"), "cy": facts.get("ppy")} | facts


def _rig(facts: dict[str, Any], size: tuple[int, int]) -> Rig:
    fx, fy, cx, cy, scale = (_number(facts, name) for name in ("fx", "fy", "cx", "cy", "depth_scale"))
    if (stated := (facts.get("width", size[0]), facts.get("height", size[1]))) != size:
        raise BadInput(f"{INTRINSICS} is for {stated[0]} × {stated[1]} pixels, not {size[0]} × {size[1]}")
    if 0.02 < scale < 50:
        raise BadInput(
            f"depth_scale is {scale:g}; it should be metres a unit (0.001) or units a metre (1000)"
        )
    rays = ray_grid(size, lambda x, y: ((x - cx) / fx, (y - cy) / fy))
    return Rig(size, rays, rays, np.eye(3), np.zeros(3), 1000 * (scale if scale < 1 else 1 / scale))


def _files(folder: Path, suffixes: set[str]) -> list[Path]:
    return [file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes and file.is_file()]


def _numbers(file: Path) -> list[Decimal]:
    """With their decimals, since pictures are often named for their time: 12.25 comes before 12.5."""
    return [Decimal(number) for number in re.findall(r"\d+(?:\.\d+)?", file.stem)]


def _pictures(folder: Path, *names: str) -> list[Path]:
    """Those in the subfolders with these names, in order."""
    own = (one for one in folder.iterdir() if one.name.lower() in names)
    pictures = [file for one in own for file in _files(one, PHOTO_SUFFIXES)]
    return sorted(pictures, key=lambda file: (_numbers(file), file.name))


def _steps(pictures: list[Path]) -> list[Decimal]:
    """From each picture's number to the next one's. Empty unless they are a count, and not times."""
    counters = [numbers[-1] for numbers in map(_numbers, pictures) if numbers]
    steps = [later - earlier for earlier, later in pairwise(counters)]
    return steps if 2 * steps.count(Decimal(1)) > len(steps) else []


def _check_in_step(colour: list[Path], depth: list[Path]) -> None:
    """If each stream has dropped another picture, their counts agree and the pairs between do not."""
    for at, (ours, theirs) in enumerate(zip(_steps(colour), _steps(depth), strict=False), 1):
        if ours != theirs:
            raise BadInput(
                f"its colour and depth pictures skip different numbers, so {colour[at].name} would be "
                f"paired with depth/{depth[at].name}. Remove those that have no partner"
            )


def _depth_picture(path: Path, size: tuple[int, int]) -> Depth:
    # OpenCV would decode a picture of any size, so the header is read first.
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as header:
            fits = header.size == size
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        fits = False
    depth = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED) if fits else None
    if depth is None or depth.dtype != np.uint16 or depth.shape != size[::-1]:
        raise BadInput(
            f"depth/{path.name} is not a 16-bit picture of {size[0]} × {size[1]}, as the colour is"
        )
    return np.asarray(depth, np.uint16)


def _colour_of(
    folder: Path, pictures: list[Path], facts: dict[str, Any], target: Path
) -> tuple[tuple[int, int], int]:
    """Writes the colour video, and gives its size and its number of frames."""
    if videos := _files(folder, VIDEO_SUFFIXES):
        if len(videos) > 1:
            raise BadInput("a depth folder can hold only one video")
        with open_media(videos[0]) as media:
            found = (media.width, media.height), sum(1 for _ in media.frames())
        shutil.copyfile(videos[0], target)
        return found
    if not pictures:
        raise BadInput("a depth folder needs a video, or pictures in a folder named color")

    def pixels(path: Path) -> Any:
        if not (photo := read_photo(path)):
            raise BadInput(f"{path.parent.name}/{path.name} is not a picture")
        return photo[0]

    size, fps = pixels(pictures[0]).shape[1::-1], _number(facts, "fps")
    with write_colour(target, size, fps) as add:
        for number, path in enumerate(pictures):
            add(pixels(path), number / fps)
    return size, len(pictures)


def _convert_folder(folder: Path, files: RecordingFiles) -> None:
    if recorded := _files(folder, DEPTH_SUFFIXES):
        realsense.convert(
            recorded[0], files.colour, files.depth, folder / SOUND if (folder / SOUND).exists() else None
        )
        return
    if not (folder / INTRINSICS).is_file():
        raise BadInput(f"a depth folder needs {INTRINSICS}")
    facts = _intrinsics(folder / INTRINSICS)
    colour, pictures = _pictures(folder, "color", "colour", "rgb"), _pictures(folder, "depth")
    if len(colour) == len(pictures):
        _check_in_step(colour, pictures)
    size, count = _colour_of(folder, colour, facts, files.colour)
    rig = _rig(facts, size)
    if len(pictures) != count:
        raise BadInput(
            f"it has {count} colour frames and {len(pictures)} depth pictures, which cannot be paired"
        )
    with write_depth(files.depth) as store:
        for path in pictures:
            store.add(_depth_picture(path, size))
        store.finish(rig, np.arange(count))


def separate_depth(files: RecordingFiles, unpack: Callable[[Path, Path], None]) -> None:
    with TemporaryDirectory(UNFINISHED, dir=files.folder) as scratch:
        folder = Path(scratch) / "original"
        if suffix := realsense.suffix_of(_head(files.original)):
            folder.mkdir()
            os.link(files.original, folder / f"recording{suffix}")
        else:
            unpack(files.original, folder)
        _convert_folder(folder, files)
