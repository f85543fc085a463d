"""An export's pictures, videos and tracks, each only as far as consent allows."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np

from annotator.access.releases import Shareable
from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.core.scheme import MIRROR
from annotator.formats.manifest import ENGINE_OUTPUT, ManifestSink
from annotator.formats.records import Media
from annotator.formats.registry import FORMATS
from annotator.formats.track_csv import TrackRow, write_track_csv
from annotator.reports.release.contents import Contents, video_name
from annotator.reports.release.depth import write_depth
from annotator.reports.release.snapshot import Kind, Part
from annotator.vision.recording_files import RecordingFiles

JPEG_QUALITY = 95
PICTURES_AHEAD = 8


def make_missing_stills(files: RecordingFiles, frames: Iterable[int]) -> None:
    if missing := [frame for frame in frames if not files.still(frame).exists()]:
        from annotator.vision.stills import ensure_stills

        ensure_stills(files, missing)


def checksums_to_freeze(part: Part, files: RecordingFiles) -> dict[str, str]:
    """Of each file that an export of this recording can draw on."""
    faces = (entry for entry in part["entries"] if entry["kind"] == Kind.LANDMARKS and entry["gold"])
    frames = [entry["frame"] or 0 for entry in faces]
    make_missing_stills(files, frames)
    paths = [files.index, *[files.proxy] * part["has_video"], *[files.track] * part["has_track"]]
    paths += [files.depth] * part["has_depth"]
    return {path.name: sha256_of(path) for path in (*paths, *map(files.still, frames))}


def _wanted(contents: Contents) -> list[Media]:
    """What the chosen formats refer to. Pictures and videos that none of them names get the usual names."""
    choices, gold = contents.choices, contents.gold
    # Most formats share one way of naming, which is then asked once.
    namings = dict.fromkeys(FORMATS[key].media for key in choices.formats if key in FORMATS)
    named = [media for naming in namings for media in naming(gold)]
    if choices.pictures and all(media.frame_index is None for media in named):
        named += FORMATS["pts"].media(gold)
    with_video = (
        set() if "eaf" in choices.formats else {one.recording for one in named if one.frame_index is None}
    )
    named += [
        Media(video_name(part), code, None) for code, part in contents.parts.items() if code not in with_video
    ]

    def is_wanted(media: Media) -> bool:
        part = contents.parts[media.recording]
        if media.frame_index is None:
            return choices.videos and part["has_video"] and contents.may_hold(part, Shareable.VIDEO)
        return choices.pictures and contents.may_hold(part, Shareable.PICTURES)

    return list(filter(is_wanted, dict.fromkeys(named)))


def _picture(still: Path, as_jpeg: bool) -> tuple[str, bytes, str]:
    """The still's checksum, and the bytes to export with theirs."""
    data = still.read_bytes()
    sha256 = hashlib.sha256(data).hexdigest()
    if not as_jpeg:
        return sha256, data, sha256
    import cv2

    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    if pixels is None:
        raise BadInput(f"{still} is damaged. Delete it, and it is made again from the original.")
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    return sha256, jpeg, hashlib.sha256(jpeg).hexdigest()


def _write_pictures(contents: Contents, sink: ManifestSink, pictures: list[Media]) -> Iterator[None]:
    """Threads read and hash a few pictures ahead of the one that goes into the zip."""
    ahead: deque[tuple[str, Part, Path, Future[tuple[str, bytes, str]]]] = deque()

    def write_oldest() -> None:
        name, part, still, reading = ahead.popleft()
        still_sha256, data, sha256 = reading.result()
        contents.check(part, still, still_sha256)
        sink.put_bytes(name, data, sha256)

    with ThreadPoolExecutor(2) as threads:
        for code, group in groupby(pictures, lambda media: media.recording):
            part, own = contents.parts[code], {media.name: media.frame_index or 0 for media in group}
            files = contents.files(part)
            make_missing_stills(files, own.values())
            for name, frame in own.items():
                still = files.still(frame)
                ahead.append((name, part, still, threads.submit(_picture, still, name.endswith(".jpg"))))
                if len(ahead) > PICTURES_AHEAD:
                    write_oldest()
                yield
        while ahead:
            write_oldest()


def _write_track(contents: Contents, sink: ManifestSink, part: Part) -> None:
    from annotator.vision.track import read_track

    path = contents.present(part, contents.files(part).track)
    contents.check(part, path, sha256_of(path))
    track = read_track(path)
    frames = zip(
        track.time_s.tolist(),
        track.confidence.tolist(),
        track.points[:, list(MIRROR) if part["mirrored"] else slice(None)],
        strict=True,
    )
    with sink.text(f"{ENGINE_OUTPUT}/{part['recording']}_track.csv") as stream:
        write_track_csv(stream, (TrackRow(at, sure, points if sure else None) for at, sure, points in frames))


def write_media(contents: Contents, sink: ManifestSink, progress: Progress) -> None:
    choices = contents.choices
    wanted = _wanted(contents) if choices.pictures or choices.videos else []
    pictures = [media for media in wanted if media.frame_index is not None]
    videos = [media for media in wanted if media.frame_index is None]
    tracked = [part for part in contents.parts.values() if choices.tracks and part["has_track"]]

    def steps() -> Iterator[None]:
        yield from _write_pictures(contents, sink, pictures)
        for media in videos:
            # The proxy, since the original can hold a name, a place or a date in its metadata.
            part = contents.parts[media.recording]
            proxy = contents.present(part, contents.files(part).proxy)
            contents.check(part, proxy, sink.copy(media.name, proxy))
            yield
        for part in tracked:
            _write_track(contents, sink, part)
            yield
        if choices.depth:
            yield from write_depth(contents, sink)

    total = len(wanted) + len(tracked) + choices.depth * contents.tally.to_json()["total"]["faces"]
    for done, _ in enumerate(steps(), 1):
        progress(done / total)
