"""Who may look into a release or an export, and what participants' consent lets leave the study."""

from datetime import datetime
from enum import IntEnum

from django.db.models import QuerySet

from annotator.access.blinding import unanswered, visible_answers
from annotator.access.scope import Visitor, run_by
from annotator.core.errors import BadInput
from annotator.models import Assignment, Export, Member, Participant, Release, Study


class Shareable(IntEnum):
    """Each level includes those below it."""

    NOTHING = 0
    ANNOTATIONS = 1
    PICTURES = 2
    VIDEO = 3

    @classmethod
    def under(cls, consent: str | None) -> "Shareable":
        return cls(Participant.Consent.values.index(consent or Participant.Consent.NOT_RECORDED))

    @property
    def consent(self) -> str:
        return Participant.Consent.values[self]


def managed_releases(user: Visitor) -> QuerySet[Release]:
    return Release.objects.filter(run_by(user))


def bystander(study: Study) -> Member:
    """A viewer who has no work of their own, and from whom nothing is therefore withheld."""
    return Member(study=study)


def withheld_answers(admin: Member, *, given_by: datetime | None = None) -> QuerySet[Assignment]:
    submitted = admin.study.assignments.exclude(submission=None).exclude(round=Assignment.Round.CALIBRATION)
    if not unanswered(admin).exists():
        return submitted.none()
    hidden = submitted.exclude(pk__in=visible_answers(admin).values("pk"))
    if given_by:
        return hidden.filter(revisions__submitted=True, revisions__created_at__lte=given_by).distinct()
    return hidden


def why_closed(admin: Member, release: Release) -> str:
    """A release is shown whole or not at all: with answers left out it would no longer be that release."""
    if release.is_blocked:
        return f"“{release}” is blocked, because it held a participant who has withdrawn."
    if not withheld_answers(admin, given_by=release.created_at).exists():
        return ""
    return (
        f"“{release}” holds colleagues’ answers to items that you have yet to answer. "
        "Finish your own work first, or ask another admin."
    )


def check_open(admin: Member, release: Release) -> None:
    if why := why_closed(admin, release):
        raise BadInput(why)


def shareable_now(study: Study, release: Release | None) -> dict[str, Shareable]:
    """By recording. One that was filed anew since the freeze needs the consent of both participants."""
    if release is None:
        rows = study.recordings.values_list("pk", "participant__consent")
        return {str(pk): Shareable.under(consent) for pk, consent in rows}
    released = release.recordings.values_list(
        "recording", "recording__participant__consent", "participant", "participant__consent"
    )
    return {
        str(pk): min(Shareable.under(consent), Shareable.under(earlier if still_known else consent))
        for pk, consent, still_known, earlier in released
    }


def why_not_downloadable(export: Export) -> str:
    """A zip is checked again when it is fetched, since consent and work may have changed under it."""
    owner, release = export.owner, export.release
    if release and (why := why_closed(owner, release)):
        return why
    given_work = unanswered(owner).filter(created_at__gt=export.created_at).exists()
    if not release and given_work and withheld_answers(owner, given_by=export.created_at).exists():
        return "You have been given work whose answers this zip may hold. Make a new zip."
    if shared := export.summary["shared"]:
        allowed = shareable_now(owner.study, release)
        if any(allowed.get(recording, Shareable.NOTHING) < level for recording, level in shared.items()):
            return "A participant’s consent has been narrowed since this zip was made. Make a new zip."
    return ""
