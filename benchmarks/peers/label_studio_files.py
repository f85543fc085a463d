"""Label Studio importing facegold's export through its API, and exporting that again as JSON.

Its server is already running, so its times leave out starting Python.
"""

import json
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

from annotator.formats.records import FaceRecord
from annotator.formats.registry import read_annotations
from benchmarks.peers.label_studio import LabelStudio


class FileTimes(NamedTuple):
    import_s: float
    export_s: float


def file_times(peer: LabelStudio, export: Path) -> FileTimes:
    """`export` is a zip in Label Studio's format."""
    with zipfile.ZipFile(export) as archive:
        files = {Path(name).name: name for name in archive.namelist()}
        project = peer.new_project(archive.read(files["label_studio_config.xml"]).decode())
        tasks = archive.read(files["label_studio.json"])
    started = time.perf_counter()
    count = len(peer.add_tasks(project, tasks))
    imported = time.perf_counter()
    returned = peer.admin.fetch("GET", f"/api/projects/{project}/export?exportType=JSON")
    times = FileTimes(imported - started, time.perf_counter() - imported)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tasks.json").write_bytes(returned)
        faces = sum(isinstance(record, FaceRecord) for record in read_annotations(Path(folder)))
    assert faces == count == len(json.loads(tasks))
    return times
