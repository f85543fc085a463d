"""Checking a data folder against its database: what is missing, altered or belongs to nothing."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db import connection

from annotator.core.checksums import sha256_of
from annotator.core.disagreement import Answer
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats.backups import damage_in
from annotator.formats.manifest import LITTER, Finding, Verdict, verify_export
from annotator.models import Recording, ReleasedRecording
from annotator.models.brows import brow_folder
from annotator.models.learned import feature_folder
from annotator.reports.holdings import Holdings, made_at_ingest, whose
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
    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self.threads, self.holdings = threads, Holdings()
        self.checked: set[Path] = set()
        self.findings: dict[str, Finding] = {}

    def note(self, problem: Literal["missing", "altered", "orphaned"], path: Path, owner: str = "") -> None:
        name = path.relative_to(Path(settings.MEDIA_ROOT).parent).as_posix()
        self.findings.setdefault(name, Finding(problem, name, owner))

    def expect(self, path: Path, owner: str, is_intact: Callable[[Path], bool] | None = None) -> None:
        self.checked.add(path)
        if not path.is_file():
            self.note("missing", path, owner)
        elif is_intact and not is_intact(path):
            self.note("altered", path, owner)

    def allow_only(self, folder: Path, known: set[Path]) -> None:
        for path in sorted(_inside(folder) - known):
            self.note("orphaned", path)

    def frozen_checksums(self, recording: Recording) -> dict[str, set[str]]:
        frozen = defaultdict(set)
        for released in ReleasedRecording.objects.filter(recording=recording).select_related("release"):
            [(part, answers)] = with_answers([released.part])
            if answers_checksum(answers) != part["answers_sha256"]:
                name = f"the answers to {whose(recording)}"
                self.findings.setdefault(name, Finding("altered", name, f"frozen in “{released.release}”"))
            for name, sha256 in part["checksums"].items():
                frozen[name].add(sha256)
        return frozen

    def recording(self, recording: Recording) -> None:
        files, owner, made = recording.files, whose(recording), made_at_ingest(recording)
        frozen = self.frozen_checksums(recording)

        def as_frozen(path: Path) -> bool:
            return path.name not in frozen or frozen[path.name] == {sha256_of(path)}

        self.expect(files.original, owner, lambda path: sha256_of(path) == recording.sha256)
        for path in made:
            self.expect(path, owner, as_frozen)
        stills = files.still(0).parent
        folders = (stills, brow_folder(recording), feature_folder(recording))
        self.allow_only(files.folder, {files.original, files.track, *made, *folders})
        try:
            checksums = FrameIndex.load(files.index).checksums.tolist()
        except Exception:  # Damage shows in zipfile, zlib or NumPy, with no common type.
            self.note("altered", files.index, owner)
            return
        # Any frame that was looked at has a still.
        numbered = {int(path.stem) for path in _inside(stills) if path.stem.isdecimal()}
        frames = {frame for frame in numbered if frame < len(checksums) and files.still(frame).exists()}
        expected = {files.still(frame): checksums[frame] for frame in sorted(frames)}

        def is_intact(still: Path) -> bool:
            return still.is_file() and (
                as_frozen(still) if still.name in frozen else _shows_frame(still, expected[still])
            )

        # Decoding the stills is most of the work.
        verdicts = dict(zip(expected, self.threads.map(is_intact, expected), strict=True))
        for still in expected:
            self.expect(still, owner, verdicts.__getitem__)
        self.allow_only(stills, set(expected))

    def everything(self, progress: Progress) -> None:
        holdings = self.holdings
        for folder, known in holdings.places.items():
            self.allow_only(folder, known)
        for done, recording in enumerate(holdings.recordings, 1):
            self.recording(recording)
            progress(done / len(holdings.recordings))
        for export in holdings.exports:
            self.expect(export.path, holdings.needed[export.path], _is_whole_export)
        for path, owner in holdings.needed.items():
            if path not in self.checked:
                self.expect(path, owner)


def _is_whole_export(path: Path) -> bool:
    try:
        return not verify_export(path, progress=lambda _: None).findings
    except BadInput:
        return False


def verify_data_folder(progress: Progress) -> Verdict:
    if connection.vendor == "sqlite" and (damage := damage_in(connection.connection)):
        return Verdict("a data folder", 1, [Finding("altered", "the database", damage)])
    with ThreadPoolExecutor() as threads:
        survey = _Survey(threads)
        survey.everything(progress)
    return Verdict("a data folder", len(survey.checked), list(survey.findings.values()))
