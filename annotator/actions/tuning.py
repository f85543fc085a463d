"""Fine-tuning an engine on a study's gold."""

from annotator.actions.jobs import Progress
from annotator.models import Job


def run_tuning_job(job: Job, progress: Progress) -> None:
    raise NotImplementedError
