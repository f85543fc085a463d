"""Scoring engines against a release."""

from annotator.actions.jobs import Progress
from annotator.models import Job


def run_bias_job(job: Job, progress: Progress) -> None:
    raise NotImplementedError
