"""What was deleted and can still be brought back."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from annotator.access import scope
from annotator.access.deletions import undoable
from annotator.actions.deletions import expire_now, undo_deletion
from annotator.models import Deletion
from annotator.models.withdrawals import KEPT_FOR
from annotator.pages.forms import page_of_rows
from annotator.pages.recordings import recording_row


def offer_undo(request: HttpRequest, deletion: Deletion) -> None:
    messages.success(request, render_to_string("custody/undo.html", {"deletion": deletion}))


@require_safe
def deleted(request: HttpRequest) -> HttpResponse:
    rows = undoable(request.user).select_related("user").defer("rows")
    return render(
        request, "custody/deleted.html", {"page": page_of_rows(request, rows), "days": KEPT_FOR.days}
    )


@require_POST
def undo(request: HttpRequest, deletion_id: UUID) -> HttpResponse:
    deletion = get_object_or_404(undoable(request.user), pk=deletion_id)
    undo_deletion(deletion, by=scope.signed_in(request.user))
    if deletion.kind == Deletion.RECORDING and "HX-Request" in request.headers:
        # Reloading the list of recordings would cut off the uploads that it is sending.
        return recording_row(request, scope.as_admin(request.user, deletion.study_id), deletion.subject_id)
    messages.success(request, f"“{deletion.name}” is back.")
    return redirect("deleted")


@require_POST
def make_final(request: HttpRequest, deletion_id: UUID) -> HttpResponse:
    deletion = get_object_or_404(undoable(request.user), pk=deletion_id)
    expire_now(deletion, by=scope.signed_in(request.user))
    messages.success(request, f"The {deletion.kind} is deleted for good.")
    return redirect("deleted")
