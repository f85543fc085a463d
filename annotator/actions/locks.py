from collections.abc import Collection
from uuid import UUID

from annotator.models import Recording, Study


def lock_study(study: Study) -> None:
    """Make changes to one study's structure take turns, and reread it. Saving answers does not wait."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


def lock_recordings(recording_ids: Collection[UUID]) -> None:
    """Make submissions and reviews of one recording take turns. Take it before any assignment's lock."""
    list(Recording.objects.filter(pk__in=recording_ids).select_for_update(no_key=True).values_list("pk"))
