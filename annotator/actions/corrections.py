"""Learning from corrections."""

from annotator.actions.jobs import Progress
from annotator.models import Job


def run_learning_job(job: Job, progress: Progress) -> None:
    raise NotImplementedError
