"""Kinematics: a participant's by visit, and a study's against the clinicians' scores."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.models import Member
from annotator.pages.downloads import table_or_chart
from annotator.reports import kinematics
from annotator.reports.agreement.table import Table
from annotator.reports.chart import Chart
from annotator.reports.kinematics_charts import score_chart, visit_chart


def _answer(
    request: HttpRequest, admin: Member, table: Table, chart: Callable[[], Chart], page: dict[str, Any]
) -> HttpResponse:
    """The page, or with ?as= its table or its chart."""
    if wanted := request.GET.get("as"):
        charts = {"kinematics": chart()} if table.rows else {}
        return table_or_chart(admin, {"kinematics": table}, charts, "kinematics", wanted)
    context = {"member": admin, "table": table, "chart": chart() if table.rows else None}
    return render(request, "kinematics/page.html", context | page)


@require_safe
def participant(request: HttpRequest, participant_id: UUID) -> HttpResponse:
    person = get_object_or_404(scope.managed_participants(request.user), pk=participant_id)
    admin = scope.as_admin(request.user, person.study_id)
    figures = kinematics.by_visit(admin, person)
    page = {"tab": "participants", "participant": person, "waiting": figures["waiting"]}
    return _answer(request, admin, kinematics.visit_table(figures), lambda: visit_chart(figures), page)


@require_safe
def movement(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    tasks = admin.study.tasks.filter(pk__in=kinematics.measured(admin).values("recording__task"))
    codes = list(tasks.values_list("code", flat=True))
    task = next((code for code in codes if code == request.GET.get("task")), codes[0] if codes else "")
    figures = kinematics.against_scores(admin, task)
    page = {"tab": "movement", "tasks": codes, "task": task, "waiting": figures["waiting"]}
    return _answer(request, admin, kinematics.correlation_table(figures), lambda: score_chart(figures), page)
