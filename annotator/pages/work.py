"""A member's own list of work, and the pages that hold the tools."""

from itertools import groupby
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.core.paginator import Page
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django_htmx.http import HttpResponseClientRefresh

from annotator.access import scope
from annotator.actions.answers import open_assignment
from annotator.actions.hurrying import hurry_pre_labels
from annotator.models import Assignment, Job, Remark
from annotator.models.base import as_text
from annotator.pages.filters import Filter, Filters
from annotator.pages.forms import page_of_rows
from annotator.reports.assignment import describe_assignment
from annotator.reports.progress import progress_of

SENT_BACK = Q(submission__in=Remark.objects.values("revision"))


def _unprepared(request: HttpRequest) -> QuerySet[Assignment]:
    """Faces that wait only for their still and pre-label."""
    own = scope.own_assignments(request.user).filter(~scope.REVIEWS, state=Assignment.State.OPEN)
    return own.filter(key_frame__prepared=False).exclude(round=Assignment.Round.REPEAT)


def _filters(request: HttpRequest) -> Filters:
    is_open = Q(state=Assignment.State.OPEN)
    states = {
        "open": ("To do", is_open),
        "sent_back": ("Sent back", is_open & SENT_BACK),
        "submitted": ("Submitted", ~is_open),
    }
    return Filters(
        request,
        "The participant's task",
        lambda word: Q(recording__task__name__icontains=word) | Q(recording__task__code__iexact=word),
        kind=Filter.by_value("Work", "kind", dict(Assignment.Kind.choices)),
        state=Filter("State", states),
    )


def _page(request: HttpRequest, ready: QuerySet[Assignment], filters: Filters) -> Page[Any]:
    """The whole list is numbered first, so that each row keeps its number under a filter."""
    condition = filters.condition()
    matches = [Case(When(condition, then=True), default=False)] if condition else []
    whole = ready.order_by("kind", "position").values_list("kind", as_text("pk"), *matches)
    numbered = [
        (place, row[1])
        for _, rows in groupby(whole, itemgetter(0))
        for place, row in enumerate(rows, start=1)
        if not matches or row[2]
    ]
    page = page_of_rows(request, numbered)
    places = {UUID(pk): place for place, pk in page}
    shown = Assignment.objects.filter(pk__in=places).annotate(sent_back=Case(When(SENT_BACK, then=True)))
    # Rounds stay out of the page: they would give a hidden repeat away.
    rows = shown.values("pk", "kind", "state", "latest", "sent_back", "recording__task__name")
    page.object_list = [row | {"place": places[row["pk"]]} for row in rows.order_by("kind", "position")]
    return page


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
            "sent_back": list(still_open.filter(SENT_BACK, kind=kind.kind)),
        }
        for kind in progress_of(scope.own_assignments(request.user).filter(member=member))
    ]
    filters = _filters(request)
    context = {
        "member": member,
        "tab": "work-list",
        "lists": lists,
        "filters": filters,
        "page": _page(request, ready, filters),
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
