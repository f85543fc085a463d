"""Which files a database says that there are, read in a fixed number of queries."""

from collections import defaultdict
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db.models import Model, QuerySet

from annotator.models import (
    BrowSuggestions,
    Deletion,
    Export,
    Job,
    KeyFrame,
    Recording,
    Study,
    TrackerImport,
    Tuning,
)
from annotator.models.releases import exports_folder

Row = TypeVar("Row", bound=Model)


def whose(recording: Recording) -> str:
    return f"{recording.code} of “{recording.study}”"


def made_at_ingest(recording: Recording) -> list[Path]:
    files = recording.files
    made = [files.index, files.thumbnail]
    made += [files.proxy] * (not recording.is_photo) + [files.track] * (recording.face_share is not None)
    return made + [files.colour, files.depth] * recording.has_depth


class Holdings:
    def __init__(self, using: str = "default") -> None:
        self._using = using
        self.needed: dict[Path, str] = {}
        """Each file that must be there, and whose it is."""
        self.places: dict[Path, set[Path]] = defaultdict(set)
        """Folders that hold nothing but what rows name, and what those are."""
        self._studies = self._all(Study).in_bulk()
        self.places[Path(settings.MEDIA_ROOT)] = {study.folder for study in self._studies.values()}
        for study in self._studies.values():
            self.places[study.folder] = {exports_folder(study)}
            self.places[exports_folder(study)] = set()
        self.recordings = list(self._all(Recording))
        self.exports = list(self._all(Export).select_related("owner__study"))
        self._add_recordings()
        self._add_brow_files()
        self._add_uploads()
        for export in self.exports:
            self.places[export.path.parent].add(export.path)
            self.needed[export.path] = f"an export of “{export.owner.study}”"
        self._add_tunings()
        # A deleted recording keeps its files for as long as it can be brought back.
        for study_id, sha256 in self._all(Deletion).exclude(sha256="").values_list("study", "sha256"):
            self.places[self._studies[study_id].folder].add(self._studies[study_id].folder / sha256)

    def _all(self, model: type[Row]) -> QuerySet[Row]:
        return model._base_manager.using(self._using)

    def _add_recordings(self) -> None:
        prepared = defaultdict(list)
        for pk, frame in self._all(KeyFrame).filter(prepared=True).values_list("recording", "frame_index"):
            prepared[pk].append(frame)
        for recording in self.recordings:
            recording.study = self._studies[recording.study_id]
            files = recording.files
            paths = [files.original, *made_at_ingest(recording), *map(files.still, prepared[recording.pk])]
            self.needed |= dict.fromkeys(paths, whose(recording))
            self.places[recording.study.folder].add(files.folder)

    def _add_brow_files(self) -> None:
        recordings = {recording.pk: recording for recording in self.recordings}
        # Read while people work, the database may have a recording more by now.
        for tracker in self._all(TrackerImport):
            if recording := recordings.get(tracker.recording_id):
                tracker.recording = recording
                self.needed[tracker.features_path] = whose(recording)
        detected = self._all(BrowSuggestions).exclude(method=BrowSuggestions.FROM_FILE).exclude(segments=[])
        for suggestions in detected.only("recording"):
            if recording := recordings.get(suggestions.recording_id):
                suggestions.recording = recording
                self.needed[suggestions.curves_path] = whose(recording)

    def _add_uploads(self) -> None:
        unread = self._all(Job).filter(kind=Job.Kind.INGEST, recording=None).exclude(state=Job.State.DONE)
        for job in unread:
            study = self._studies[job.study_id]
            files = Recording(study=study, sha256=job.details["sha256"]).files
            self.places[study.folder].add(files.folder)
            if job.state != Job.State.REFUSED:
                self.needed.setdefault(files.original, f"an upload to “{study}”")

    def _add_tunings(self) -> None:
        for study in self._studies.values():
            self.places[study.folder].add(Tuning(study=study).folder.parent)
        for tuning in self._all(Tuning).filter(is_ready=True).select_related("study").defer("revisions"):
            self.needed[tuning.weights_path] = f"a fine-tuned engine of “{tuning.study}”"
