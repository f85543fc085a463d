"""The action behind each kind of job."""

from collections.abc import Callable

from annotator.actions import (
    agreement,
    bias,
    brow_method,
    brows,
    corrections,
    demo,
    exports,
    imports,
    key_frames,
    motion,
    planning,
    recordings,
    releases,
    review_items,
    tracks,
    tuning,
)
from annotator.core.file_names import Filing
from annotator.core.progress import Progress
from annotator.models import Job, Recording


def _ingest(job: Job, progress: Progress) -> None:
    filing = Filing(**job.details["filing"])
    recordings.ingest_recording(job.study, job.details["sha256"], job.details["file_name"], filing, progress)


def _recording(job: Job) -> Recording:
    return Recording.objects.get(jobs=job)


def _brows(job: Job, _: Progress) -> None:
    if job.recording_id:
        brows.suggest_for_recording(_recording(job), **job.details)
    else:
        brows.suggest_for(job.study, job.study.recordings.filter(participant=job.details["participant"]))


HANDLERS: dict[str, Callable[[Job, Progress], object]] = {
    Job.Kind.INGEST: _ingest,
    Job.Kind.IMPORT_CHECK: imports.run_import_job,
    Job.Kind.IMPORT: imports.run_import_job,
    Job.Kind.TRACK: lambda job, progress: tracks.track_recording(_recording(job), progress, **job.details),
    Job.Kind.MOTION: lambda job, _: motion.analyse_recording(_recording(job), **job.details),
    Job.Kind.PRE_LABEL: lambda job, progress: key_frames.prepare_key_frames(_recording(job), progress),
    Job.Kind.BROWS: _brows,
    Job.Kind.BROW_REFIT: lambda job, progress: brow_method.propose_weights(
        job.study.members.get(pk=job.details["admin"]), progress
    ),
    Job.Kind.LEARN: corrections.run_learning_job,
    Job.Kind.FINE_TUNE: tuning.run_tuning_job,
    Job.Kind.BIAS: bias.run_bias_job,
    Job.Kind.PLAN: lambda job, _: planning.extend_plan(job.study),
    Job.Kind.REVIEW: lambda job, progress: review_items.update_queue(job.study, progress, **job.details),
    Job.Kind.AGREEMENT: lambda job, _: agreement.refresh_agreement(job.study),
    Job.Kind.EXPORT: exports.build_export,
    Job.Kind.RELEASE: releases.freeze_as_requested,
    Job.Kind.DEMO: lambda job, progress: demo.fill_demo(job.study, progress),
}
