"""RealSense recordings, through their makers' library."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from annotator.core.errors import BadInput, MissingLibrary
from annotator.vision.containers import CUT_OFF
from annotator.vision.depth.colour import write_colour
from annotator.vision.depth.rig import Rig, ray_grid
from annotator.vision.depth.store import paired, write_depth

SIGNATURES = {b"#ROSBAG V2.0": ".bag", b"SQLite format 3": ".db3"}
PIXEL_FORMATS = {"rgb8": "rgb24", "bgr8": "bgr24", "rgba8": "rgba", "bgra8": "bgra", "yuyv": "yuyv422"}
HOW_TO_INSTALL = (
    "RealSense needs the package pyrealsense2: run pip install pyrealsense2, or in a checkout "
    ".venv/bin/pip install pyrealsense2. On Linux it also needs libusb-1.0-0"
)


def library() -> Any:
    try:
        import pyrealsense2
    except ImportError:
        raise MissingLibrary(HOW_TO_INSTALL) from None
    return pyrealsense2


def suffix_of(head: bytes) -> str | None:
    """The library goes by a file's suffix."""
    return next((suffix for start, suffix in SIGNATURES.items() if head.startswith(start)), None)


def _stream(device: Any, kind: Any, name: str) -> tuple[Any, Any]:
    for sensor in device.query_sensors():
        for profile in sensor.get_stream_profiles():
            if profile.stream_type() == kind:
                return sensor, profile.as_video_stream_profile()
    raise BadInput(f"the RealSense recording has no {name} stream")


def _play(path: Path, kind: Any, name: str, take: Callable[[Any], None]) -> None:
    """One stream at a time: playback begins when the first sensor starts, and a second would miss frames."""
    rs, failures, stopped = library(), list[BaseException](), threading.Event()
    playback = rs.context().load_device(str(path))
    playback.set_real_time(False)
    playback.set_status_changed_callback(
        lambda status: stopped.set() if status == rs.playback_status.stopped else None
    )
    sensor, profile = _stream(playback, kind, name)

    def receive(frame: Any) -> None:
        try:
            if not failures:
                take(frame)
        except BaseException as error:  # The library's thread would swallow it.
            failures.append(error)
            stopped.set()

    sensor.open(profile)
    sensor.start(receive)
    stopped.wait()
    sensor.stop()
    sensor.close()
    if failures:
        raise failures[0]


def _rig(depth_sensor: Any, depth: Any, colour: Any) -> Rig:
    rs = library()

    def rays(profile: Any) -> NDArray[np.float64]:
        lens = profile.get_intrinsics()
        return ray_grid(
            (lens.width, lens.height), lambda x, y: rs.rs2_deproject_pixel_to_point(lens, [x, y], 1)[:2]
        )

    between = depth.get_extrinsics_to(colour)
    return Rig(
        (colour.width(), colour.height()),
        rays(colour),
        rays(depth),
        np.reshape(between.rotation, (3, 3), order="F"),
        1000 * np.array(between.translation),
        round(1000 * depth_sensor.get_option(rs.option.depth_units), 7),
    )


def _rgb(frame: Any, pixel_format: str) -> NDArray[np.uint8]:
    video = frame.as_video_frame()
    pixels = np.array(frame.get_data()).view(np.uint8).reshape(video.height, video.width, -1)
    return np.asarray(VideoFrame.from_ndarray(pixels, pixel_format).to_ndarray(format="rgb24"), np.uint8)


def _check_whole(path: Path) -> None:
    """Playback takes the damage in a database for its end."""
    if path.suffix == ".db3":
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
            if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise BadInput(CUT_OFF)


def _convert(path: Path, colour_path: Path, depth_path: Path, sound: Path | None) -> None:
    rs = library()
    _check_whole(path)
    device = rs.context().load_device(str(path))
    (sensor, depth), (_, colour) = (
        _stream(device, rs.stream.depth, "depth"),
        _stream(device, rs.stream.color, "colour"),
    )
    if colour.format().name not in PIXEL_FORMATS or depth.format() != rs.format.z16:
        raise BadInput(f"its {colour.format().name} colour or {depth.format().name} depth is not supported")
    rig, colour_s, depth_s = _rig(sensor, depth, colour), list[float](), list[float]()
    with (
        write_depth(depth_path) as store,
        write_colour(colour_path, rig.colour_size, colour.fps(), sound) as add,
    ):

        def take_depth(frame: Any) -> None:
            depth_s.append(frame.timestamp / 1000)
            store.add(np.asarray(frame.get_data()))

        def take_colour(frame: Any) -> None:
            colour_s.append(frame.timestamp / 1000)
            add(_rgb(frame, PIXEL_FORMATS[colour.format().name]), colour_s[-1] - colour_s[0])

        _play(path, rs.stream.depth, "depth", take_depth)
        _play(path, rs.stream.color, "colour", take_colour)
        if not (colour_s and depth_s):
            raise BadInput(f"the RealSense recording has no {'depth' if colour_s else 'colour'} picture")
        store.finish(rig, paired(np.array(colour_s), np.array(depth_s)))


def convert(path: Path, colour_path: Path, depth_path: Path, sound: Path | None = None) -> None:
    try:
        _convert(path, colour_path, depth_path, sound)
    except (RuntimeError, sqlite3.DatabaseError) as error:
        raise BadInput(f"not a whole RealSense recording: {CUT_OFF}") from error
