"""Checking and freezing a release, its data card, and comparing two."""

from uuid import UUID

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.access.releases import managed_releases, why_closed
from annotator.actions.answers import mark_informed
from annotator.actions.releases import MAX_HELD_OUT_PCT, MAX_NAME, request_reissue, request_release
from annotator.core.errors import BadInput
from annotator.core.splits import SplitRule
from annotator.models import Member, Release
from annotator.pages.exports import export_panel
from annotator.pages.forms import page_of_rows, posted
from annotator.reports.release.card import data_card, status_name
from annotator.reports.release.check import STATUSES, UNSETTLED, check_study
from annotator.reports.release.comparison import CHANGES, RECORDINGS, compare_releases
from annotator.reports.release.live import latest_split_rule


class NameForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, help_text="It cannot be changed, and it is shown in exports.")


class FreezeForm(NameForm):
    validation_pct = forms.IntegerField(label="Validation, %", min_value=0, max_value=MAX_HELD_OUT_PCT)
    test_pct = forms.IntegerField(label="Test, %", min_value=0, max_value=MAX_HELD_OUT_PCT)
    seed = forms.IntegerField(min_value=0, max_value=2**31)


class Pair(forms.Form):
    old = forms.UUIDField()
    new = forms.UUIDField()


def freeze(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    initial = {"name": f"v{admin.study.releases.count() + 1}", **latest_split_rule(admin.study)._asdict()}
    form = FreezeForm(posted(request), initial=initial)
    if form.is_valid():
        rule = SplitRule(*(form.cleaned_data[name] for name in SplitRule._fields))
        try:
            request_release(admin, form.cleaned_data["name"], rule)
            return redirect("export", study_id)
        except BadInput as error:
            form.add_error(None, str(error))
    check = check_study(admin)
    present = [status for status in UNSETTLED if check.has(status)]
    status = next((one for one in present if one == request.GET.get("status")), present[0] if present else "")
    page = page_of_rows(request, check.having(status))
    context = {
        "member": admin,
        "tab": "export",
        "form": form,
        "check": check,
        "statuses": map(status_name, STATUSES),
        "unsettled": UNSETTLED,
        "status": status_name(status),
        "page": page,
        "listed": check.described(list(page)),
    }
    return render(request, "releases/freeze.html", context)


def _blocked(request: HttpRequest, admin: Member, blocked: Release) -> HttpResponse:
    suffix = "-reissue"
    form = NameForm(posted(request), initial={"name": blocked.name[: MAX_NAME - len(suffix)] + suffix})
    if form.is_valid():
        try:
            request_reissue(admin, blocked, form.cleaned_data["name"])
            return redirect("export", blocked.study_id)
        except BadInput as error:
            form.add_error(None, str(error))
    context = {"member": admin, "tab": "export", "release": blocked, "form": form}
    return render(request, "releases/blocked.html", context)


def release(request: HttpRequest, release_id: UUID) -> HttpResponse:
    chosen = get_object_or_404(managed_releases(request.user), pk=release_id)
    admin = scope.as_admin(request.user, chosen.study_id)
    if chosen.is_blocked:
        return _blocked(request, admin, chosen)
    context = {"member": admin, "tab": "export", "release": chosen, "closed": why_closed(admin, chosen)}
    if not context["closed"]:
        panel = export_panel(request, admin, chosen)
        if panel is None:
            return redirect("release", release_id)
        context |= panel | {"card": data_card(chosen.facts, chosen.tally)}
    return render(request, "releases/release.html", context)


@require_safe
def compare(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    releases, pair = list(admin.study.releases.filter(is_blocked=False)), Pair(request.GET)
    named = [pair.cleaned_data[side] for side in ("old", "new")] if pair.is_valid() else []
    chosen = [one for pk in named for one in releases if one.pk == pk] if named else releases[-2:]
    if len(chosen) != 2:
        raise Http404
    old, new = chosen
    closed = why_closed(admin, old) or why_closed(admin, new)
    context = {
        "member": admin,
        "tab": "export",
        "releases": releases,
        "old": old,
        "new": new,
        "closed": closed,
    }
    if not closed:
        comparison = compare_releases(old, new)
        if any(one.change == "changed" and one.about != RECORDINGS for one in comparison.differences):
            mark_informed(admin)  # The list tells of colleagues’ answers.
        page = page_of_rows(request, comparison.differences)
        context |= {"comparison": comparison, "changes": CHANGES, "page": page}
    return render(request, "releases/compare.html", context)
