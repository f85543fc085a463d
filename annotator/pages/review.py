"""The review queue, and an item's history."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.access import review as access
from annotator.access import scope
from annotator.actions import review_items, review_routing, reviews
from annotator.core.errors import BadInput
from annotator.models import Assignment, Job, Member, ReviewItem
from annotator.pages.forms import Search, cleaned, page_of_rows, ticked
from annotator.reports import review_queue
from annotator.reports.history import History
from annotator.reports.review import reason_for

VIEWS = {"waiting": "Waiting", "decided": "Decided", "all": "All"}


class KindForm(forms.Form):
    kind = forms.ChoiceField(choices=Assignment.Kind.choices)


class SampleForm(KindForm):
    count = forms.IntegerField(min_value=1, max_value=review_items.MAX_SAMPLE)


def _reviewers(admin: Member) -> QuerySet[Member]:
    return admin.study.members.filter(is_reviewer=True).select_related("user")


def _filling(member: Member) -> bool:
    return member.study.jobs.filter(kind=Job.Kind.REVIEW, state__in=Job.UNDER_WAY).exists()


def queue(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = access.as_reviewer_or_admin(request.user, study_id)
    review_items.ensure_items(member.study)
    # Asked first, so that a job which ends meanwhile still reloads the page.
    filling = _filling(member)
    backlogs = review_queue.backlogs(member)
    kinds = [one.kind for one in sorted(backlogs, key=lambda one: (not one.for_me, not one.waiting))]
    context = {"member": member, "tab": "review", "backlogs": backlogs, "filling": filling}
    context["user_key"] = member.user.key
    if kinds:
        kind = next((one for one in kinds if one == request.GET.get("kind")), kinds[0])
        show = next((one for one in VIEWS if one == request.GET.get("show")), "waiting")
        items = review_queue.listed_items(member, kind, show)
        if member.is_admin and (code := cleaned(Search(request.GET))["q"]):
            items = review_queue.of_recording(items, code)
        is_whole = member.is_admin and show == "all"
        page = page_of_rows(
            request, review_queue.InRecordingOrder(member.study, items) if is_whole else items
        )
        rows = review_queue.item_rows(member, kind, list(page))
        if member.is_admin:
            context["reviewers"] = _reviewers(member)
        context |= {"kind": kind, "show": show, "views": VIEWS, "page": page, "rows": rows}
    return render(request, "review/queue.html", context)


def status(request: HttpRequest, study_id: UUID) -> HttpResponse:
    filling = _filling(access.as_reviewer_or_admin(request.user, study_id))
    return HttpResponse(status=204, headers={} if filling else {"HX-Refresh": "true"})


def _to_tool(work: Assignment | None) -> HttpResponse:
    if work is None:
        raise BadInput("That is no longer waiting for you. A colleague may have taken it.")
    return redirect("work", work.pk)


@require_POST
def start(request: HttpRequest, study_id: UUID) -> HttpResponse:
    reviewer = access.as_reviewer(request.user, study_id)
    return _to_tool(reviews.take_next(reviewer, cleaned(KindForm(request.POST))["kind"]))


@require_POST
def take(request: HttpRequest, study_id: UUID, item_id: UUID) -> HttpResponse:
    reviewer = access.as_reviewer(request.user, study_id)
    return _to_tool(reviews.take_item(reviewer, get_object_or_404(reviewer.study.review_items, pk=item_id)))


@require_POST
def add(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = access.as_reviewer_or_admin(request.user, study_id)
    kind = cleaned(KindForm(request.POST))["kind"]
    if "close_pairs" in request.POST:
        review_items.request_close_pairs(member, kind)
        messages.success(request, "They are in the queue, after those in dispute.")
    else:
        review_items.request_sample(member, **cleaned(SampleForm(request.POST)))
    return redirect(reverse("review", args=[study_id], query={"kind": kind}))


@require_POST
def change_ticked(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin, form = scope.as_admin(request.user, study_id), KindForm(request.POST)
    form.fields["reviewer"] = forms.ModelChoiceField(_reviewers(admin), required=False)
    kind, reviewer = cleaned(form)["kind"], form.cleaned_data["reviewer"]
    items = ticked(request, access.visible_items(admin, kind))
    if "unqueue" in request.POST:
        review_routing.unqueue_items(admin, kind, items)
        messages.success(request, "The ticked items are out of the queue.")
    else:
        review_routing.queue_items(admin, kind, items, reviewer)
        messages.success(
            request, f"The ticked items wait for {reviewer.user if reviewer else 'any reviewer'}."
        )
    return redirect(reverse("review", args=[study_id], query=request.GET))


def history(request: HttpRequest, study_id: UUID, item_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    kind = get_object_or_404(ReviewItem, pk=item_id, study=admin.study).kind
    item = get_object_or_404(access.visible_items(admin, kind), pk=item_id)
    reviews.note_answers_seen(admin, item)
    named = access.may_see_names(admin, item)
    context = {
        "member": admin,
        "tab": "review",
        "item": item,
        "reason": reason_for(item),
        "standing": review_queue.standing(item),
        "named": named,
        "entries": History(item, named=named).entries(),
    }
    return render(request, "review/history.html", context)
