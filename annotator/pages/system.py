"""Queues, workers and disk space, for whoever runs the server or a study on it."""

from django.conf import settings
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.actions.jobs import QUEUES
from annotator.reports import system

WORK = {
    "quick": "Agreement, plans, suggestions, releases and exports",
    "media": "Reading, importing and tracking videos",
    "engines": "Pre-labelling, and learning from corrections",
    "training": "Fine-tuning and scoring engines",
}


@require_safe
def server_state(request: HttpRequest) -> HttpResponse:
    user = scope.signed_in(request.user)
    if not user.creates_studies and not scope.memberships(user).filter(is_admin=True).exists():
        raise Http404
    alive = list(system.living_processes())
    context = {
        "queues": [(queue, WORK.get(queue.name, "")) for queue in system.queues(QUEUES, alive)],
        "processes": alive,
        "has_scheduler": any(process.role == system.SCHEDULER for process in alive),
        "disk": system.disk(),
        "database": connection.display_name,
        "starts_workers": settings.SUPERVISED,
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, "system/state.html" if is_refresh else "system/page.html", context)
