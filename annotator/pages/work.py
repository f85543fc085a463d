"""A member's own list of work, and the pages that hold the tools."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django_htmx.http import HttpResponseClientRefresh

from annotator.access import scope
from annotator.actions.answers import open_assignment
from annotator.actions.hurrying import hurry_pre_labels
from annotator.models import Assignment, Job, Remark
from annotator.pages.filters import Filter, Filters
from annotator.pages.forms import page_of_rows
from annotator.reports.assignment import describe_assignment
from annotator.reports.progress import progress_of


def _unprepared(request: HttpRequest) -> QuerySet[Assignment]:
    """Faces that wait only for their still and pre-label."""
    own = scope.own_assignments(request.user).filter(~scope.REVIEWS, state=Assignment.State.OPEN)
    return own.filter(key_frame__prepared=False, repeat_of=None)


def _filters(request: HttpRequest) -> Filters:
    is_open = Q(state=Assignment.State.OPEN)
    states = {
        "open": ("To do", is_open),
        "sent_back": ("Sent back", is_open & Q(sent_back=True)),
        "submitted": ("Submitted", ~is_open),
    }
    return Filters(
        request,
        "The participant's task",
        lambda word: Q(recording__task__name__icontains=word) | Q(recording__task__code__iexact=word),
        kind=Filter.by_value("Work", "kind", dict(Assignment.Kind.choices)),
        state=Filter("State", states),
    )


def work_list(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = scope.as_member(request.user, study_id)
    if member.roles == ["reviewer"]:
        return redirect("review", study_id)
    ready = scope.ready_assignments(request.user).filter(~scope.REVIEWS, member=member)
    unprepared = _unprepared(request).filter(member=member).first()
    if unprepared:
        hurry_pre_labels(unprepared)
    still_open = ready.filter(state=Assignment.State.OPEN).values_list("pk", flat=True)
    lists = [
        {
            "progress": kind,
            "own": kind.tallies[0],
            "next": still_open.filter(kind=kind.kind).first()
            or (unprepared.pk if unprepared and unprepared.kind == kind.kind else None),
            "sent_back": list(
                still_open.filter(kind=kind.kind, submission__remarks__isnull=False).distinct()
            ),
        }
        for kind in progress_of(scope.own_assignments(request.user).filter(member=member))
    ]
    # Rounds stay out of the page: they would give a hidden repeat away.
    place = Window(RowNumber(), partition_by="kind", order_by="position")
    sent_back = Exists(Remark.objects.filter(revision=OuterRef("submission")))
    listed = ready.annotate(place=place, sent_back=sent_back).order_by("kind", "position")
    filters = _filters(request)
    count = ready.alias(sent_back=sent_back).filter(filters.condition()).count()
    if filters.has_changed():
        # Tied to the numbering, the condition is applied after it, so that each row keeps its number.
        listed = listed.filter(filters.condition() | Q(place=0))
    rows = listed.values("pk", "kind", "place", "state", "latest", "sent_back", "recording__task__name")
    context = {
        "member": member,
        "tab": "work-list",
        "lists": lists,
        "filters": filters,
        "page": page_of_rows(request, rows, count),
        "user_key": member.user.key,
    }
    return render(request, "study/work.html", context)


def _preparing(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    hurry_pre_labels(assignment)
    jobs = assignment.recording.jobs.filter(kind=Job.Kind.PRE_LABEL, state__in=Job.UNDER_WAY)
    context = {"member": assignment.member, "tab": "work-list", "is_under_way": jobs.exists()}
    return render(request, "study/preparing.html", context)


@ensure_csrf_cookie
def tool(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    if waiting := _unprepared(request).filter(pk=assignment_id).first():
        return _preparing(request, waiting)
    assignment = get_object_or_404(scope.ready_assignments(request.user), pk=assignment_id)
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    open_assignment(assignment)
    context = {
        "assignment": describe_assignment(assignment),
        "user_key": assignment.member.user.key,
        "list_url": reverse("review" if assignment.is_review else "work-list", args=[assignment.study_id]),
        "sign_in_url": reverse("sign-in"),
    }
    return render(request, f"{'review' if assignment.is_review else 'tools'}/{assignment.kind}.html", context)
