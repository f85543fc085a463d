"""Template tags, loaded as "navigation"."""

from django import template

from annotator.models import Assignment, Member

register = template.Library()

ADMIN_TABS = (
    ("overview", "Overview"),
    ("recordings", "Recordings"),
    ("import", "Import"),
    ("participants", "Participants"),
    ("people", "People"),
    ("plan", "Plan"),
    ("eyebrows", "Eyebrows"),
    ("agreement", "Agreement"),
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


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def work_name(kind: str) -> str:
    return Assignment.Kind(kind).label
