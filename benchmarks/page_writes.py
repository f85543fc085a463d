"""A valid request for each route that writes or that spends a link. Django must be set up first."""

import time
import uuid
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from annotator.access.sessions import SIGNED_IN_AT
from annotator.actions import links
from annotator.models import Assignment, Job, Member, Study
from annotator.reports.brow_gold import answer_of
from benchmarks.page_reads import Cost, cost_of, values_of
from benchmarks.pages_study import CLIP_FRAMES
from benchmarks.simulated_study import FACE
from tests.support.routes import addresses_of, named_routes
from tests.support.studies import client_for, landmark_answer, rating_answer
from tests.support.tracks import clock, moving_face, openface_text

TICKED = 50
ANSWERS = {
    "landmarks": landmark_answer(FACE),
    "rating": rating_answer(),
    "intervals": answer_of([], CLIP_FRAMES),
}


class Write(NamedTuple):
    label: str
    """It starts with the route."""
    data: Any = ""
    role: str | None = "admin"
    method: str = "post"
    values: dict[str, Any] | None = None
    lasts: bool = False
    """It changes files, so it cannot be rolled back."""

    @property
    def route(self) -> str:
        return self.label.split()[0]


def _ids(rows: Any) -> list[str]:
    return [str(pk) for pk in rows.values_list("pk", flat=True)[:TICKED]]


def _first(study: Study, role: str) -> Member:
    return study.members.filter(**{f"is_{role}": True}).earliest("number")


def _of_work(study: Study) -> Iterator[Write]:
    for kind, answer in ANSWERS.items():
        role = "clinician" if kind == Assignment.Kind.RATING else "annotator"
        work = _first(study, role).assignments.filter(kind=kind, state="open", round="first")[:1].get()
        for submit in (False, True):
            save = {"key": uuid.uuid4(), "based_on": 0, "answer": answer, "submit": submit, "active_s": 9}
            label = f"api-revisions {kind} {'submit' if submit else 'save'}"
            yield Write(label, save, role, values={"assignment_id": work.pk})
    faces = {"kind": "landmarks"}
    yield Write("start-review", faces, "reviewer")
    yield Write("take-item", role="reviewer")
    yield Write("api-reviews", faces, "reviewer")
    yield Write("api-review-sample", faces | {"count": 50})
    yield Write("add-to-review", faces | {"close_pairs": ""})
    yield Write("change-review-items", faces | {"ticked": _ids(study.review_items.filter(**faces))})


def _of_the_plan(study: Study) -> Iterator[Write]:
    annotators, tasks = _ids(study.members.filter(is_annotator=True)), _ids(study.tasks)
    plan = {
        **{"annotators": annotators, "even_key_frames": 3, "double_pct": 20, "second_start": "mean_shape"},
        **{"landmark_repeat_pct": 5, "calibration_faces": 5, "calibration_recordings": 5},
        **{"clinicians": _ids(study.members.filter(is_clinician=True)), "rating_repeat_pct": 10},
        **{"brow_annotators": annotators, "brow_double_pct": 15, "brow_second_start": "blank"},
        **{"rated_tasks": tasks, "brow_tasks": tasks},
    }
    yield Write("plan-preview with every sample drawn", plan)
    yield Write("plan", plan)


def _of_people(study: Study) -> Iterator[Write]:
    admin, annotator = _first(study, "admin").user, _first(study, "annotator")
    yield Write("people", {"invitee": "New", "roles": ["clinician"]})
    yield Write("member-roles leaving the plan", {"remove": ""}, values={"member_id": annotator.pk})
    yield Write("change-members", {"ticked": [annotator.pk], "role": "reviewer"})
    yield Write("reset-member", values={"member_id": annotator.pk})
    yield from map(Write, ("require-two-factor", "revoke-invitation", "revoke-token", "sign-out"))
    yield Write("account", {"name": "Renamed"})
    tokens = {
        "use-link": links.issue_sign_in(admin),
        "reset-password": links.issue_reset(annotator.user, by=admin),
        "join": links.invite(study, "New", ["clinician"], by=admin),
    }
    for route, token in tokens.items():
        yield Write(route, role=None, method="get", values={"token": token})


def _of_recordings(study: Study) -> Iterator[Write]:
    recordings, unopened = _ids(study.recordings), study.recordings.latest("number")
    yield Write("file-recording", {"participant": "P001", "visit": "2"})
    yield Write("change-recordings", {"ticked": recordings, "visit": "2"})
    yield Write("change-recordings deleting", {"ticked": _ids(study.recordings.reverse()), "delete": ""})
    yield Write("delete-recording", values={"recording_id": unopened.pk})
    yield from map(Write, ("undo-deletion", "final-deletion", "different-people", "accept-key-frames"))
    yield Write("api-key-frames", {"frames": [50]})
    yield Write("api-key-frame", method="delete", values={"recording_id": unopened.pk, "frame_index": 0})
    yield Write("api-motion", {"trim": [1, 50]})
    yield Write("change-participant", {"group": "HC", "consent": "video"})
    yield Write("change-participants", {"ticked": _ids(study.participants), "consent": "video"})
    yield Write("change-covariates", {str(study.covariates.get().pk): 60})
    sheet = "participant,Height\n" + "".join(f"{one},170\n" for one in study.participants.all())
    yield Write("covariates from a sheet", {"file": SimpleUploadedFile("a.csv", sheet.encode())})
    events = SimpleUploadedFile("a.csv", b"start_s,end_s,label\n0.1,0.4,raise\n")
    yield Write(
        "import-intervals", {"file": events, "mapped": "", "row-0": "raise-both", "use": "suggestions"}
    )
    times_s = clock(CLIP_FRAMES / 30, 30)
    track = SimpleUploadedFile("a.csv", openface_text(times_s, moving_face(times_s)).encode())
    yield Write("import-tracker", {"file": track}, lasts=True)
    yield Write("api-uploads", {"files": [{"name": "b.mp4", "size_bytes": 9, "modified": "1"}]})
    yield Write("api-upload", b"123456789", method="put")
    yield Write("api-import-files", {"uploads": _ids(_first(study, "admin").uploads)}, lasts=True)


def _of_the_study(study: Study) -> Iterator[Write]:
    failed = study.jobs.create(kind=Job.Kind.AGREEMENT, state=Job.State.FAILED)
    for route in ("retry-job", "dismiss-job"):
        yield Write(route, values={"job_id": failed.pk})
    yield Write("change-jobs", {"ticked": [failed.pk], "retry": ""})
    yield Write("settings", {"save_disputes": "", "nrmse_pct": 1, "score_gap": 1, "unmatched_intervals": 2})
    yield Write("pre-label")
    yield Write("engines", {"choose": "", "engine": "slim"})
    yield Write("eyebrows", {"choose": "", "method": "paper"})
    yield Write("change-tuning", {"adopt": ""})
    yield Write("tuning", {"base": "slim", "protocol": "hold_out"})
    yield Write("freeze-release", {"name": "v3", "validation_pct": 15, "test_pct": 15, "seed": 1})
    for route in ("export", "release"):
        yield Write(route, {"use": "own", "formats": ["csv"]})
    yield Write("bias-score", {"engines": ["slim"]})
    yield Write("bias-predictions", {"id": study.prediction_sets.earliest("created_at").pk})
    yield Write("new-study", {"name": "Another"})
    yield Write("delete-study", {"typed": study.name})
    leaving = study.participants.earliest("code")
    yield Write("withdraw", {"typed": leaving.code}, values={"participant_id": leaving.pk}, lasts=True)


def _freshly_signed_in(member: Member) -> Client:
    client = client_for(member)
    session = client.session
    session[SIGNED_IN_AT] = time.time()
    session.save()
    return client


def _send(study: Study, write: Write, path: str) -> Cost:
    client = (
        _freshly_signed_in(_first(study, write.role)) if write.role else Client(headers={"host": "localhost"})
    )
    form = {"content_type": "application/json"} if path.startswith("/api/") else {}
    if isinstance(write.data, dict) and "file" in write.data:
        write.data["file"].seek(0)
    client.get("/healthz")  # A new client loads the middleware.
    # As htmx asks, a refusal has its own status. Otherwise it would be a redirect, like a success.
    send = partial(getattr(client, write.method), headers={"HX-Request": "true"}, **form)
    cost = cost_of(lambda: send(path, write.data or {}))
    if cost.status >= 400:
        raise ValueError(f"{write.label} was refused with {cost.status}.")
    return cost


def timed_writes(study: Study, once_over_ms: float) -> Iterator[tuple[Write, Cost]]:
    """Each is sent twice and rolled back, so no commit is timed. Those that last come at the end, once."""
    groups = (_of_work, _of_the_plan, _of_people, _of_recordings, _of_the_study)
    usual, parameters = values_of(study), dict(named_routes())
    for write in sorted((one for group in groups for one in group(study)), key=lambda one: one.lasts):
        values = usual | {name: [value] for name, value in (write.values or {}).items()}
        [path] = addresses_of(write.route, parameters[write.route], values)
        for _ in range(2):
            with transaction.atomic():
                cost = _send(study, write, path)
                transaction.set_rollback(not write.lasts)
            if write.lasts or cost.ms > once_over_ms:
                break
        yield write, cost
