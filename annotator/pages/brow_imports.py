"""Importing a file for one recording. The browser keeps the file and sends it again with the mapping, so
nothing waits on the server between the two steps."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.actions import brow_imports
from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS
from annotator.core.wording import counted
from annotator.formats.interval_files import Meaning, guessed_meanings, read_marks
from annotator.formats.marks import SIDE_TIERS, MarkFile
from annotator.formats.tracker_columns import ACTION_UNITS, NEEDED, guessed_mapping
from annotator.formats.tracker_files import tracker_headings
from annotator.models import Member, Recording
from annotator.pages.brows import managed_video
from annotator.pages.forms import cleaned, posted
from annotator.pages.uploaded import uploaded_file

MEANINGS = {f"{label}-{side}": Meaning(label, side) for label in LABELS for side in SIDE_TIERS}
# A tier with more labels than this is a transcript, and gets one row for all that are not recognised.
LABELS_LISTED = 12
MAX_ROWS = 300
OPTIONAL_COLUMNS = {
    "frame": "Frame number",
    "time_s": "Time in seconds",
    "success": "Tracked (0 if lost)",
    "face": "Face number",
    "nose_tip_x": "Nose tip x",
    "nose_tip_y": "Nose tip y",
}

Step = Callable[[HttpRequest, Member, Recording, Path], HttpResponse]


class TrackerForm(forms.Form):
    face_number = forms.IntegerField(required=False, min_value=0)


class UseForm(forms.Form):
    use = forms.ChoiceField(choices=[("suggestions", ""), ("answer", "")])
    author = forms.CharField(max_length=120, required=False)
    no_events = forms.BooleanField(required=False)


def with_upload(step: Step) -> Callable[[HttpRequest, UUID], HttpResponse]:
    @require_POST
    @wraps(step)
    def view(request: HttpRequest, recording_id: UUID) -> HttpResponse:
        admin, recording = managed_video(request, recording_id)
        try:
            with uploaded_file(request) as path:
                return step(request, admin, recording, path)
        except BadInput as error:
            cause = str(error)
        # Once a mapping is on screen it stays, so that the person can put it right.
        response = render(request, "brows/error.html", {"cause": cause})
        if "mapped" in request.POST:
            response["HX-Retarget"] = "find .import-error"
        return response

    return view


@with_upload
def tracker_file(request: HttpRequest, admin: Member, recording: Recording, path: Path) -> HttpResponse:
    titles = {role: role.replace("_", " ").capitalize() for role in NEEDED} | OPTIONAL_COLUMNS
    mapping = {role: request.POST[f"column-{role}"] for role in titles if f"column-{role}" in request.POST}
    if not mapping:
        names = tracker_headings(path).names
        guessed = guessed_mapping(names)
        if not any(set(roles) <= guessed.keys() for roles in (NEEDED, ACTION_UNITS)):
            if len(names) < len(NEEDED):
                raise BadInput(
                    f"{path}: has {len(names)} columns, and the corners of the brows and eyes alone take "
                    f"{len(NEEDED)}."
                )
            columns = [(role, title, guessed.get(role, ""), role in NEEDED) for role, title in titles.items()]
            return render(request, "brows/columns.html", {"columns": columns, "names": names})
    face = cleaned(TrackerForm(request.POST))["face_number"]
    brow_imports.import_tracker_file(recording, path, mapping=mapping, face=face, by=admin.user)
    messages.success(request, f"{path.name} is imported.")
    return HttpResponseClientRefresh()


class LabelRow(NamedTuple):
    tier: str
    texts: list[str]
    entries: int
    guess: Meaning | None


def label_rows(file: MarkFile) -> list[LabelRow]:
    """What was recognised comes first."""
    guessed, rows = guessed_meanings(file), []
    tiers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (tier, text), count in file.texts().items():
        tiers[tier][text] = count
    for tier, texts in tiers.items():
        lumped = {text for text in texts if len(texts) > LABELS_LISTED and (tier, text) not in guessed}
        rows += [
            LabelRow(tier, [text], count, guessed.get((tier, text)))
            for text, count in texts.most_common()
            if text not in lumped
        ]
        if lumped:
            rows.append(LabelRow(tier, sorted(lumped), sum(texts[text] for text in lumped), None))
    if len(rows) > MAX_ROWS:
        raise BadInput(f"{file.path}: has over {MAX_ROWS} labels. Save the eyebrow tiers alone.")
    return sorted(rows, key=lambda row: row.guess is None)


def _preview(file: MarkFile, rows: list[LabelRow], recording: Recording) -> dict[str, Any]:
    own_names = {Path(recording.file_name).stem, recording.code}
    return {
        "rows": rows,
        "meanings": [(key, one, f"{one.label}, {SIDE_TIERS[one.side]}") for key, one in MEANINGS.items()],
        "notes": file.notes,
        "other_video": file.media if file.media and Path(file.media).stem not in own_names else "",
    }


@with_upload
def interval_file(request: HttpRequest, admin: Member, recording: Recording, path: Path) -> HttpResponse:
    file = read_marks(path)
    rows = label_rows(file)
    if not posted(request, "mapped"):
        return render(request, "brows/labels.html", _preview(file, rows, recording))
    meanings = {
        (row.tier, text): meaning
        for number, row in enumerate(rows)
        if (meaning := MEANINGS.get(request.POST.get(f"row-{number}", "")))
        for text in row.texts
    }
    chosen = cleaned(UseForm(request.POST))
    if chosen.pop("use") == "suggestions":
        notes = brow_imports.import_as_suggestions(recording, file, meanings, by=admin.user)
        outcome = " ".join(["now gives the suggestions for work that is not yet opened.", *notes])
    elif chosen["author"]:
        events = brow_imports.import_as_answer(recording, file, meanings, **chosen, by=admin.user)
        outcome = f"is stored as {chosen['author']}’s answer, with {counted(events, 'event')}."
    else:
        raise BadInput("Say whose answer it is.")
    messages.success(request, f"{path.name} {outcome}")
    return HttpResponseClientRefresh()
