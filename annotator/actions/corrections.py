"""Learning from corrections."""

from annotator.actions.jobs import Progress, queue_job
from annotator.models import Job, Study


def queue_learning(study: Study) -> None:
    queue_job(Job.Kind.LEARN, study)


def run_learning_job(job: Job, progress: Progress) -> None:
    """Nothing is learned yet."""
