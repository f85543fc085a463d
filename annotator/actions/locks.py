from annotator.models import Study


def lock_study(study: Study) -> None:
    """Make changes to one study's structure take turns, and reread it. Saving answers does not wait."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
