"""Template tags, loaded as "navigation"."""

from django import template

from annotator.core.durations import duration
from annotator.models import Assignment, Member

register = template.Library()

# An admin's pages in the order of the work, by the names of their routes.
STAGES = {
    "Collect": {"recordings": "Recordings", "import": "Import", "participants": "Participants"},
    "Hand out": {"people": "People", "engines": "Engine", "eyebrows": "Eyebrows", "plan": "Plan"},
    "Check": {"agreement": "Agreement", "review": "Review"},
    "Publish": {"movement": "Movement", "export": "Export", "bias": "Bias"},
}


@register.simple_tag
def study_tabs(member: Member) -> list[tuple[str, dict[str, str]]]:
    """Groups of tabs, each with its heading or none. Someone with a single page needs no tabs."""
    own = {"work-list": "My work"} if member.is_annotator or member.is_clinician else {}
    if member.is_admin:
        return [("", {"overview": "Overview"} | own), *STAGES.items(), ("", {"settings": "Settings"})]
    return [("", own | {"review": "Review"})] if own and member.is_reviewer else []


register.filter(duration)


@register.filter
def work_name(kind: str) -> str:
    return Assignment.Kind(kind).label
