"""Scoring engines against a release, and keeping its figures current."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.access.releases import bystander, check_open
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import BiasReport, Job, Prediction, PredictionSet, Release, Study, User
from annotator.reports.engines import StudyEngine, load_study_engine, study_engine, study_engines
from annotator.vision.recording_files import RecordingFiles

if TYPE_CHECKING:
    from annotator.reports.bias.faces import GoldFace, GoldRecording
    from annotator.vision.engines.interface import Engine, Pixels

BATCH_FRAMES = 8
SCORING_SHARE = 0.95


def outdate_bias(study: Study) -> None:
    """The page then says so, and offers to compute them again."""
    study.bias_reports.update(version=F("version") + 1)


def bias_jobs(release: Release) -> QuerySet[Job]:
    return release.study.jobs.filter(kind=Job.Kind.BIAS, details__release=str(release.pk))


def queue_bias(release: Release) -> None:
    """The new job stands for those that have ended."""
    bias_jobs(release).exclude(state__in=Job.UNDER_WAY).delete()
    queue_job(Job.Kind.BIAS, release.study, release=str(release.pk))


def usual_engines(release: Release) -> list[str]:
    """Those that were last chosen for it, or else the installed ones that learned from no participant."""
    last = BiasReport.objects.filter(release=release).values_list("engines", flat=True).first()
    installed = [one for one in study_engines(release.study) if one.is_installed]
    return [one.key for one in installed if (one.key in last if last else not one.learned_from)]


def check_scorable(release: Release) -> None:
    check_open(bystander(release.study), release)
    if not release.tally["total"]["faces"]:
        raise BadInput(f"“{release}” has no gold faces to score engines on.")


@transaction.atomic
def choose_engines(release: Release, keys: Sequence[str], *, by: User | None) -> None:
    study = release.study
    lock_study(study)
    release.refresh_from_db()
    check_scorable(release)
    chosen = [study_engine(study, key).key for key in keys]
    if not chosen and not study.prediction_sets.filter(release=None).exists():
        raise BadInput("Choose at least one engine, or import predictions.")
    report, _ = study.bias_reports.update_or_create(release=release, defaults={"engines": chosen})
    study.bias_reports.filter(pk=report.pk).update(version=F("version") + 1)
    record(by, "bias.requested", release, engines=chosen)


def _prediction_set(release: Release, about: StudyEngine, engine: "Engine") -> PredictionSet:
    """What the same weights predicted before is kept, so that a job goes on where it stopped."""
    with transaction.atomic():
        lock_study(release.study)
        own = release.prediction_sets.filter(engine=about.key)
        own.exclude(weights_sha256=engine.weights_sha256).delete()
        return own.first() or release.prediction_sets.create(
            study=release.study,
            name=about.title,
            origin=PredictionSet.Origin.ENGINE,
            engine=about.key,
            weights_sha256=engine.weights_sha256,
        )


def _stills(files: RecordingFiles, faces: "list[GoldFace]") -> "list[Pixels]":
    import cv2

    from annotator.reports.release.media import make_missing_stills

    make_missing_stills(files, [face.frame_index for face in faces])
    pictures = []
    for path in (files.still(face.frame_index) for face in faces):
        if (pixels := cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) is None:
            raise BadInput(f"{path} is damaged. Delete it, and it is made again from the original.")
        pictures.append(pixels.astype("uint8", copy=False))
    return pictures


def _score(release: Release, about: StudyEngine, gold: "list[GoldRecording]") -> Iterator[float]:
    """Stores the predictions that are missing, and yields the share that is done."""
    from annotator.vision.engines.upright import locate_near

    engine = load_study_engine(release.study, about.key).lossless()
    stored = _prediction_set(release, about, engine)
    # By whom a recording showed at the freeze, and by whom it is now known to show.
    people = {str(pk) for pk in about.learned_from}
    seen = release.study.recordings.filter(participant__in=about.learned_from)
    stored.predictions.filter(key_frame__recording__in=seen).delete()
    recordings = {str(pk) for pk in seen.values_list("pk", flat=True)}
    done = set(stored.predictions.values_list("key_frame", flat=True))
    for number, (part, faces, _) in enumerate(gold):
        if part["participant_id"] in people or part["id"] in recordings:
            continue
        files = RecordingFiles(release.study.folder / part["sha256"])
        waiting = [face for face in faces if face.key_frame not in done]
        for start in range(0, len(waiting), BATCH_FRAMES):
            batch = waiting[start : start + BATCH_FRAMES]
            found = locate_near(engine, _stills(files, batch), [face.points for face in batch])
            predictions = (
                Prediction(
                    prediction_set=stored,
                    key_frame_id=face.key_frame,
                    points=one and one.points.astype(float).round(3).tolist(),
                )
                for face, one in zip(batch, found, strict=True)
            )
            Prediction.objects.bulk_create(predictions, ignore_conflicts=True)
            yield (number + start / len(waiting)) / len(gold)


def _figures(report: BiasReport, progress: Progress) -> dict[str, Any]:
    from annotator.reports.bias.faces import gold_recordings
    from annotator.reports.bias.figures import bias_figures
    from annotator.reports.bias.methods import engines_to_score

    gold, engines = list(gold_recordings(report.release)), engines_to_score(report)
    for place, engine in enumerate(engines):
        for share in _score(report.release, engine, gold):
            progress(SCORING_SHARE * (place + share) / len(engines))
    return bias_figures(report, gold)


def refresh_bias(release: Release, progress: Progress) -> None:
    """Until the figures are current. If a withdrawal deletes the report meanwhile, nothing is stored."""
    while (report := BiasReport.objects.filter(release=release).first()) and not report.is_current:
        unchanged = BiasReport.objects.filter(pk=report.pk, version=report.version)
        try:
            figures = _figures(report, progress)
        except (BadInput, IntegrityError, LookupError, OSError):
            # Rows and files that were erased under it are no fault.
            if unchanged.exists():
                raise
        else:
            unchanged.update(figures=figures, figures_version=report.version, computed_at=timezone.now())


def run_bias_job(job: Job, progress: Progress) -> None:
    if release := job.study.releases.filter(pk=job.details["release"]).first():
        refresh_bias(release, progress)
