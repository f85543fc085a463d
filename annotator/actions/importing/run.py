"""The steps of an import, in order."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from annotator.actions.audit import record
from annotator.actions.importing.eyebrows import Eyebrows
from annotator.actions.importing.faces import Faces
from annotator.actions.importing.placing import Placer
from annotator.actions.importing.ratings import Ratings
from annotator.actions.importing.recordings import Filer
from annotator.actions.importing.report import OTHER, Options, Report
from annotator.actions.importing.sheets import Sheets
from annotator.actions.importing.targets import Targets
from annotator.actions.uploads import check_takes_files
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats.import_contents import Contents, gather
from annotator.formats.records import FaceRecord, at_least_one, or_refusal
from annotator.formats.registry import FORMATS
from annotator.models import Study

SURVEY_SHARE = 0.1


def _read_annotations(contents: Contents, faces: Faces, ratings: Ratings, report: Report) -> None:
    # An export holds the same answers in each of its formats, and the first keeps the most.
    first_source: dict[tuple[Path | None, type], object] = {}
    for source in contents.sources:
        records = FORMATS[source.key].read(source.path)
        # An export has every table, even an empty one, and a NeuroFace folder may hold videos alone.
        for found in or_refusal(records if source.is_peoples_work else at_least_one(records, source.path)):
            if isinstance(found, BadInput):
                report.add_message("refused", OTHER, found)
            elif (
                source.export
                and first_source.setdefault((source.export, type(found)), source.key) != source.key
            ):
                continue
            elif isinstance(found, FaceRecord):
                faces.add(found, source)
            else:
                ratings.add(found, source)


def run_import(
    study: Study,
    paths: Sequence[Path],
    scratch: Path,
    options: Options,
    *,
    write: bool,
    base: Path | None = None,
    probes: dict[str, Any] | None = None,
    progress: Progress = lambda _: None,
) -> dict[str, Any]:
    """The report. With a question open nothing is written; one that was cut short goes on when run again."""
    check_takes_files(study)
    contents = gather(paths, scratch, base)
    report = Report(contents.shown)
    for refusal in contents.refused:
        report.add_message("refused", OTHER, refusal)
    for path, cause in contents.skipped:
        report.add("skipped", OTHER, path, cause)
    targets = Targets(study, contents, {} if probes is None else probes)
    sheets = Sheets(contents.rows, targets, report)
    filer, placer = Filer(study, targets, sheets, options, report), Placer(targets, sheets)
    media = [*contents.videos, *(path for path in contents.pictures if path not in contents.frames)]
    surveying = SURVEY_SHARE if write else 1
    with TemporaryFile(dir=scratch) as spool:
        faces, ratings = Faces(study, placer, options, report, spool), Ratings(study, placer, report)
        eyebrows = Eyebrows(study, placer, options, report)
        _read_annotations(contents, faces, ratings, report)
        for file, export in contents.marks:
            eyebrows.add(file, is_peoples_work=bool(export))
        for done, path in enumerate(media, 1):
            if path not in placer.frames_of_videos:
                targets.arrive(path)
            progress(surveying * done / len(media))
        sheets.report_unmatched()
        faces.settle_numbering()
        write = report.written = write and not report.questions
        filer.decide()
        filer.take_in(lambda share: progress(surveying + (1 - surveying) * share), write=write)
        for annotations in (faces, ratings, eyebrows):
            annotations.take_in(write=write)
    outcome = report.as_json()
    if write and outcome["changes"]:
        record(None, "import.finished", study, counts=outcome["counts"])
    return outcome
