"""Clips that carry each frame's index in their picture.

The top half of the upright picture is a grid of 8 columns and 2 rows. Cell k (row k // 8, column k % 8) is
white if bit k of the index is set, else black. To read a screenshot of size w×h, look at the pixel at
x = (k % 8 + 0.5) * w / 8, y = (k // 8 + 0.5) * h / 4. The bottom half is grey, with a red square in its left
corner and a white disc, a third of the height across, at its centre.
"""

import shutil
from fractions import Fraction

import av
import cv2
import numpy as np

from annotator.vision.recording_files import RecordingFiles

COLUMNS, ROWS = 8, 2
SOUND_RATE = 48000
RED = (200, 40, 40)


def numbered_picture(number, size=(320, 240)):
    width, height = size
    pixels = np.full((height, width, 3), 110, np.uint8)
    bits = (number >> np.arange(COLUMNS * ROWS) & 1).reshape(ROWS, COLUMNS).astype(np.uint8) * 255
    pixels[: height // 2] = cv2.resize(bits, (width, height // 2), interpolation=cv2.INTER_NEAREST)[..., None]
    pixels[-height // 4 :, : height // 4] = RED
    cv2.circle(pixels, (width // 2, height * 3 // 4), height // 6, (255, 255, 255), -1)
    return pixels


def read_number(pixels):
    """The index drawn on an RGB or RGBA picture of any size."""
    pixels = np.asarray(pixels)
    height, width = pixels.shape[:2]
    return sum(
        1 << k
        for k in range(COLUMNS * ROWS)
        if pixels[int((k // COLUMNS + 0.5) * height / 4), int((k % COLUMNS + 0.5) * width / COLUMNS), 1] > 127
    )


def write_numbered_clip(
    path,
    frames=100,
    fps=25,
    times_s=None,
    size=(320, 240),
    sound=False,
    metadata=None,
    *,
    codec="libx264",
    options=None,
    container_options=None,
    pix_fmt="yuv420p",
    rotation=0,
    mirrored=False,
    pixel_aspect=1,
    sound_codec="aac",
    sound_start_s=0.0,
    beep_at_s=None,
):
    """Write a clip in the container that the path's suffix names, and return the path.

    fps may be 29.97. times_s gives each frame's timestamp instead of frames and fps. size is the upright
    one: with rotation (degrees counter-clockwise), mirrored or pixel_aspect, the picture is stored so that
    a player must undo them. The sound is a steady tone, or with beep_at_s silent but for 0.1 s from then.
    """
    rate = Fraction(30000, 1001) if fps == 29.97 else Fraction(fps)
    time_base = 1 / rate if times_s is None else Fraction(1, 60000)
    stamps = range(frames) if times_s is None else [round(time_s / time_base) for time_s in times_s]

    def stored(number):
        pixels = numbered_picture(number, size)
        pixels = np.rot90(pixels[:, ::-1] if mirrored else pixels, -rotation // 90)
        return cv2.resize(pixels, (round(pixels.shape[1] / pixel_aspect), pixels.shape[0]))

    with av.open(str(path), "w", container_options=container_options or {}) as container:
        container.metadata.update(metadata or {})
        if options is None:
            options = {"preset": "veryfast"} if codec == "libx264" else {}
        video = container.add_stream(codec, rate, options=options, time_base=time_base)
        video.metadata.update(metadata or {})
        video.height, video.width = stored(0).shape[:2]
        video.pix_fmt = pix_fmt
        video.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation or mirrored:
            video.set_display_rotation(rotation, hflip=mirrored)
        packets = []
        if sound:
            audio = container.add_stream(sound_codec, SOUND_RATE, layout="mono", bit_rate=64000)
            end_s = float(stamps[-1] * time_base + 1 / rate)
            packets += [*audio.encode(_tone(sound_start_s, end_s, beep_at_s)), *audio.encode()]
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(stored(number), "rgb24")
            frame.pts, frame.time_base = stamp, time_base
            packets += video.encode(frame)
        packets += video.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def stored_as_original(source, folder):
    """A recording's files in a new folder, with a copy of the source as their original."""
    files = RecordingFiles(folder)
    folder.mkdir(parents=True)
    shutil.copyfile(source, files.original)
    return files


def _tone(start_s, end_s, beep_at_s):
    first = round(start_s * SOUND_RATE)
    times_s = np.arange(first, round(end_s * SOUND_RATE)) / SOUND_RATE
    samples = 0.5 * np.sin(2 * np.pi * 880 * times_s)
    if beep_at_s is not None:
        samples *= (times_s >= beep_at_s) & (times_s < beep_at_s + 0.1)
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = SOUND_RATE, first, Fraction(1, SOUND_RATE)
    return frame


def write_pictures(path, picture, times=range(40)):
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", 25, options={"preset": "ultrafast"})
        video.height, video.width = picture.shape[:2]
        for time in times:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = time
            container.mux(video.encode(frame))
        container.mux(video.encode())
    return path


def beside_a_smaller_one(picture):
    return np.hstack(
        [picture, np.pad(cv2.resize(picture[:, ::-1], (200, 200)), ((28, 28), (28, 28), (0, 0)))]
    )
