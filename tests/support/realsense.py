"""A RealSense camera made of software, which the library records like a real one, and a known scene."""

import time

import numpy as np
import pytest

from tests.support.clips import numbered_picture

SIZE = (320, 240)
BASELINE_MM, TILT = 25, 0.02
BALL_CENTRE, BALL_RADIUS, WALL_MM = np.array([10.0, -5, 480]), 90, 900


@pytest.fixture(scope="session")
def rs():
    return pytest.importorskip("pyrealsense2", reason="needs pyrealsense2 and libusb", exc_type=ImportError)


def _lens(rs, focal_px, model, coefficients):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.ppx, lens.ppy = *SIZE, 161.5, 118.25
    lens.fx, lens.fy, lens.model, lens.coeffs = focal_px, focal_px + 1, model, coefficients
    return lens


def distance_along(origin, rays):
    """To a ball in front of a wall, in multiples of each ray. Everything is in the colour camera's frame."""
    towards, lengths = BALL_CENTRE - origin, (rays**2).sum(axis=-1)
    middle = rays @ towards / lengths
    with np.errstate(invalid="ignore"):
        ball = middle - np.sqrt(middle**2 - (towards @ towards - BALL_RADIUS**2) / lengths)
    return np.where(np.isnan(ball), (WALL_MM - origin[2]) / rays[..., 2], ball)


class Camera:
    """Like an SR300: the depth lens distorts, and lies beside the colour lens at a slight angle."""

    def __init__(self, rs, unit_m=0.000125):
        self.rs, self.unit_m, self.device = rs, unit_m, rs.software_device()
        self.lenses = {
            "depth": _lens(rs, 280, rs.distortion.inverse_brown_conrady, [0.1, 0.05, 0.003, 0.002, 0]),
            "color": _lens(rs, 330, rs.distortion.none, [0] * 5),
        }
        self.sensors, self.profiles = {}, {}
        for uid, (name, pixel_format, size) in enumerate(
            [("depth", rs.format.z16, 2), ("color", rs.format.rgb8, 3)]
        ):
            stream = rs.video_stream()
            stream.type, stream.uid, stream.fmt, stream.bpp = (
                getattr(rs.stream, name),
                uid,
                pixel_format,
                size,
            )
            stream.width, stream.height, stream.fps, stream.intrinsics = *SIZE, 30, self.lenses[name]
            self.sensors[name] = self.device.add_sensor(name)
            self.profiles[name] = self.sensors[name].add_video_stream(stream)
        self.sensors["depth"].add_read_only_option(rs.option.depth_units, unit_m)
        self.rotation = np.array(
            [[np.cos(TILT), 0, np.sin(TILT)], [0, 1, 0], [-np.sin(TILT), 0, np.cos(TILT)]]
        )
        between = rs.extrinsics()
        between.rotation, between.translation = self.rotation.T.ravel().tolist(), [BASELINE_MM / 1000, 0, 0]
        self.profiles["depth"].register_extrinsics_to(self.profiles["color"], between)

    def rays(self, name, pixels):
        return np.array(
            [self.rs.rs2_deproject_pixel_to_point(self.lenses[name], list(at), 1) for at in pixels]
        )

    def scene(self):
        rays = self.rays("depth", [(x, y) for y in range(SIZE[1]) for x in range(SIZE[0])]) @ self.rotation.T
        z_mm = distance_along(np.array([BASELINE_MM, 0, 0]), rays).reshape(SIZE[::-1])
        return np.rint(z_mm / 1000 / self.unit_m).astype(np.uint16)

    def true_points(self, pixels):
        rays = self.rays("color", pixels)
        return rays * distance_along(np.zeros(3), rays)[:, None]

    def send(self, name, pixels, number, time_ms):
        frame = self.rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = pixels, pixels[0, 0].nbytes, pixels[0].nbytes
        frame.timestamp, frame.frame_number, frame.domain = (
            time_ms,
            number,
            self.rs.timestamp_domain.hardware_clock,
        )
        frame.profile = self.profiles[name].as_video_stream_profile()
        if name == "depth":
            frame.depth_units = self.unit_m
        self.sensors[name].on_video_frame(frame)

    def film(self, count, depth_of, colour_of=numbered_picture, dropped=()):
        """Depth comes 9 ms after its colour."""
        for number in range(count):
            self.send("color", colour_of(number), number + 1, 5000 + number * 100 / 3)
            if number not in dropped:
                self.send("depth", depth_of(number), number + 1, 5009 + number * 100 / 3)
            time.sleep(0.01)  # The recorder drops what comes faster than it can write.

    def record(self, path, *arguments, **options):
        recorder = self.rs.recorder(str(path), self.device)
        sensors = recorder.query_sensors()
        for sensor in sensors:
            sensor.open(sensor.get_stream_profiles()[0])
            sensor.start(lambda frame: None)
        self.film(*arguments, **options)
        for sensor in sensors:
            sensor.stop()
            sensor.close()
        return path
