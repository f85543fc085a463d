"""Checking a data folder against its database: what is missing, altered or belongs to nothing."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import connection

from annotator.core.checksums import sha256_of
from annotator.core.disagreement import Answer
from annotator.core.errors import BadInput
from annotator.formats.manifest import LITTER, Finding, Verdict, verify_export
from annotator.models import Export, Job, Recording, ReleasedRecording, Study, TrackerImport
from annotator.models.brows import brow_folder
from annotator.models.releases import exports_folder
from annotator.reports.release.snapshot import with_answers
from annotator.vision.recording_files import FrameIndex


def answers_checksum(answers: Sequence[Answer | None]) -> str:
    return hashlib.sha256(json.dumps(answers, sort_keys=True).encode()).hexdigest()


def _inside(folder: Path) -> set[Path]:
    return {path for path in folder.iterdir() if path.name not in LITTER} if folder.is_dir() else set()


def _shows_frame(still: Path, checksum: int) -> bool:
    import cv2
    import numpy as np

    data = np.fromfile(still, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    return pixels is not None and zlib.crc32(pixels.data) == checksum


class _Survey:
    def __init__(self) -> None:
        self.root = Path(settings.MEDIA_ROOT)
        self.checked = 0
        self.findings: dict[str, Finding] = {}

    def note(self, finding: Finding) -> None:
        self.findings.setdefault(finding.name, finding)

    def name(self, path: Path) -> str:
        return path.relative_to(self.root.parent).as_posix()

    def expect(self, path: Path, whose: str, is_intact: Callable[[Path], bool] | None = None) -> None:
        self.checked += 1
        if not path.is_file():
            self.note(Finding("missing", self.name(path), whose))
        elif is_intact and not is_intact(path):
            self.note(Finding("altered", self.name(path), whose))

    def allow_only(self, folder: Path, known: set[Path]) -> None:
        for path in sorted(_inside(folder) - known):
            self.note(Finding("orphaned", self.name(path)))

    def frozen_checksums(self, recording: Recording, whose: str) -> dict[str, set[str]]:
        frozen = defaultdict(set)
        for released in ReleasedRecording.objects.filter(recording=recording).select_related("release"):
            [(part, answers)] = with_answers([released.part])
            if answers_checksum(answers) != part["answers_sha256"]:
                self.note(Finding("altered", f"the answers to {whose}", f"frozen in “{released.release}”"))
            for name, sha256 in part["checksums"].items():
                frozen[name].add(sha256)
        return frozen

    def recording(self, recording: Recording) -> None:
        files, whose = recording.files, f"{recording.code} of “{recording.study}”"
        frozen = self.frozen_checksums(recording, whose)

        def as_frozen(path: Path) -> bool:
            return path.name not in frozen or frozen[path.name] == {sha256_of(path)}

        self.expect(files.original, whose, lambda path: sha256_of(path) == recording.sha256)
        made = [files.index, files.thumbnail]
        made += [files.proxy] * (not recording.is_photo) + [files.track] * (recording.face_share is not None)
        made += [files.colour, files.depth] * recording.has_depth
        for path in made:
            self.expect(path, whose, as_frozen)
        for tracker in TrackerImport.objects.filter(recording=recording):
            self.expect(tracker.features_path, whose)
        stills = files.still(0).parent
        self.allow_only(files.folder, {files.original, files.track, *made, stills, brow_folder(recording)})
        try:
            checksums = FrameIndex.load(files.index).checksums.tolist()
        except Exception:  # Damage shows in zipfile, zlib or NumPy, with no common type.
            self.note(Finding("altered", self.name(files.index), whose))
            return
        # Any frame that was looked at has a still, and work in hand cannot do without its own.
        numbered = {int(path.stem) for path in _inside(stills) if path.stem.isdecimal()}
        frames = {frame for frame in numbered if frame < len(checksums) and files.still(frame).exists()}
        frames.update(recording.key_frames.filter(prepared=True).values_list("frame_index", flat=True))
        for frame in sorted(frames):
            self.expect(
                files.still(frame),
                whose,
                as_frozen
                if files.still(frame).name in frozen
                else partial(_shows_frame, checksum=checksums[frame]),
            )
        self.allow_only(stills, set(map(files.still, frames)))

    def study(self, study: Study) -> Iterator[None]:
        recordings = list(study.recordings.all())
        for recording in recordings:
            self.recording(recording)
            yield
        exports = list(Export.objects.filter(owner__study=study))
        for export in exports:
            self.expect(export.path, f"an export of “{study}”", _is_whole_export)
        self.allow_only(exports_folder(study), {export.path for export in exports})
        uploads = study.jobs.filter(kind=Job.Kind.INGEST).exclude(state=Job.State.DONE)
        known = {*(one.sha256 for one in recordings), *(job.details["sha256"] for job in uploads)}
        self.allow_only(study.folder, {exports_folder(study), *(study.folder / name for name in known)})


def _is_whole_export(path: Path) -> bool:
    try:
        return not verify_export(path, progress=lambda _: None).findings
    except BadInput:
        return False


def verify_data_folder(progress: Callable[[float], None]) -> Verdict:
    survey = _Survey()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if (state := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                return Verdict(
                    "a data folder", 1, [Finding("altered", "the database", " ".join(state.split()))]
                )
    studies, total = list(Study.objects.order_by("created_at")), max(1, Recording.objects.count())
    for done, _ in enumerate((step for study in studies for step in survey.study(study)), 1):
        progress(done / total)
    survey.allow_only(survey.root, {study.folder for study in studies})
    return Verdict("a data folder", survey.checked, list(survey.findings.values()))
