"""Template tags, loaded as "navigation"."""

from django import template

from annotator.core.durations import duration
from annotator.models import Assignment, Member

register = template.Library()

ADMIN_TABS = (
    ("overview", "Overview"),
    ("recordings", "Recordings"),
    ("import", "Import"),
    ("participants", "Participants"),
    ("people", "People"),
    ("plan", "Plan"),
    ("engines", "Engine"),
    ("eyebrows", "Eyebrows"),
    ("agreement", "Agreement"),
    ("bias", "Bias"),
    ("movement", "Movement"),
    ("review", "Review"),
    ("export", "Export"),
    ("settings", "Settings"),
)


@register.simple_tag
def study_tabs(member: Member) -> list[tuple[str, str]]:
    own_work = [("work-list", "My work")] if member.is_annotator or member.is_clinician else []
    if member.is_admin:
        return [*ADMIN_TABS, *own_work]
    return [*own_work, ("review", "Review")] if member.is_reviewer else own_work


register.filter(duration)


@register.filter
def work_name(kind: str) -> str:
    return Assignment.Kind(kind).label
