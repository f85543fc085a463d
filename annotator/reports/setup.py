"""How far a study is set up, and what its admin should do next."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.access.review import wanting_review
from annotator.access.scope import REVIEWS
from annotator.models import Assignment, Job, KeyFrame, Member, Plan, Recording, Revision, Study
from annotator.reports.engines import study_engine


def scale_is_locked(study: Study) -> bool:
    return Revision.objects.filter(assignment__study=study, assignment__kind=Assignment.Kind.RATING).exists()


def unfiled_count(study: Study) -> int:
    return study.recordings.filter(participant=None).count()


def waiting_for_review(study: Study) -> QuerySet[Recording]:
    """Their repetitions are unsure. A video without a task waits for nobody: the plan picks its frames."""
    proposed = KeyFrame.objects.filter(recording=OuterRef("pk"), proposed=True)
    return study.recordings.filter(Exists(proposed), motion__signal__gt="")


@dataclass(frozen=True)
class Step:
    title: str
    explanation: str
    button: str
    route: str


def next_step(admin: Member) -> Step:
    study = admin.study
    if not study.recordings.exists():
        if study.jobs.filter(state__in=Job.UNDER_WAY, kind__in=[Job.Kind.INGEST, Job.Kind.DEMO]).exists():
            return Step(
                "Your files are being read", "You can invite people meanwhile.", "Invite people", "people"
            )
        return Step("Add your videos", "Drop them on the page, many at once.", "Add recordings", "recordings")
    if unfiled_count(study):
        why = "Samples and confidence intervals go by participant, so work waits for their code."
        return Step("Say who is in each recording", why, "Go to recordings", "recordings")
    if waiting_for_review(study).exists():
        why = "The repetitions in some recordings are unsure, and their landmark work waits for you."
        return Step("Check the proposed key frames", why, "Go to recordings", "recordings")
    return _handing_out(study) or _finishing(admin)


def _handing_out(study: Study) -> Step | None:
    workers = study.members.filter(Q(is_annotator=True) | Q(is_clinician=True))
    if not workers.exists():
        if study.invitations.filter(used_at=None, expires_at__gt=timezone.now()).exists():
            why = "Send each of them their link. You can plan the work once they have used it."
            return Step("Waiting for people to join", why, "See who is invited", "people")
        # A study whose answers were all imported, or are all in, needs nobody.
        answered = Assignment.objects.filter(recording=OuterRef("pk"), submission__isnull=False)
        if not study.recordings.filter(~Exists(answered)).exists():
            return None
        why = "Agreement needs two annotators for landmarks and two clinicians for ratings. You can be one."
        return Step("Invite annotators and clinicians", why, "Invite people", "people")
    if not study.assignments.exclude(REVIEWS | Q(start=Assignment.Start.IMPORTED)).exists():
        why = "You see who gets what before anything is created."
        return Step("Hand out the work", why, "Plan the work", "plan")
    is_planned = Plan.objects.filter(study=study).exists()
    if is_planned and (idle := workers.exclude(assignments__isnull=False).select_related("user").first()):
        return Step(f"{idle.user} has no work yet", "Add them to the plan.", "Change the plan", "plan")
    return None


def _finishing(admin: Member) -> Step:
    study = admin.study
    unfinished = study.assignments.filter(~REVIEWS, state=Assignment.State.OPEN)
    if unfinished.filter(member=admin).exists():
        why = "Others' answers to an item stay out of your figures until you have given your own."
        return Step("You have work of your own", why, "Go to my work", "work-list")
    if unfinished.exists():
        why = "The figures are brought up to date with every submission."
        return Step("Work is under way", why, "See agreement", "agreement")
    if any(
        study.review_items.filter(wanting_review(study, kind), kind=kind).exists() for kind in Assignment.Kind
    ):
        if not study.members.filter(is_reviewer=True).exists():
            why = "Some work waits for review, and only a reviewer can settle it. You can be one."
            return Step("Name a reviewer", why, "Go to people", "people")
        return Step(
            "Some work waits for review", "A reviewer settles it, the worst first.", "See the queue", "review"
        )
    if not study.releases.filter(is_blocked=False).exists():
        why = "A release is a fixed version to publish or cite. You see its checks before anything is frozen."
        return Step("All work is submitted", why, "Freeze a release", "freeze-release")
    why = "Download a release, or freeze another if answers have changed since."
    return Step("Your gold set is released", why, "Go to export", "export")


@dataclass(frozen=True)
class EngineTrouble:
    """Weights are missing, with a hint on supplying them; or they have arrived and work can catch up."""

    missing: str | None
    hint: str = ""


def engine_trouble(study: Study) -> EngineTrouble | None:
    # The mesh finds the face for every engine.
    for engine in (study_engine(study), study_engine(study, "mesh")):
        if not engine.is_installed:
            return EngineTrouble(engine.key, engine.supply_hint)
    if study.jobs.filter(state__in=Job.UNDER_WAY, kind__in=[Job.Kind.TRACK, Job.Kind.PRE_LABEL]).exists():
        return None
    untracked = study.recordings.filter(face_share=None)
    passed_over = KeyFrame.objects.filter(recording__study=study, prepared=True, engine_ran=False)
    return EngineTrouble(None) if untracked.exists() or passed_over.exists() else None
