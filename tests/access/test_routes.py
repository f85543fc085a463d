"""Every route × role × own or foreign object, against the table in tests/support/access_table.py."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pytest
from django.db import connection, transaction
from django.test import Client

from annotator.actions.agreement import ensure_agreement
from annotator.actions.credentials import create_token
from annotator.actions.exports import request_export
from annotator.actions.people import set_roles
from annotator.actions.uploads import Offer, begin_uploads
from annotator.models import Export, Learning, Member, Recording, Study, TwoFactorRule
from annotator.vision.depth.rig import Rig, ray_grid
from annotator.vision.depth.store import write_depth
from annotator.vision.track import ROW
from tests.support import studies as make
from tests.support.access_table import ACCESS, MEMBER, WITHOUT_CONTENT, WORKER
from tests.support.accounts import signed_in
from tests.support.review import Desk, answer_item, events, face
from tests.support.routes import add_leftovers, addresses_of, named_routes, route_values
from tests.support.timeline import assign_brows, suggest

PERSONAL = {"assignment_id", "export_id", "upload_id", "token_id"}
REFUSALS = {401, 403, 404}


@dataclass
class Asker:
    who: str
    member: Member | None = None
    own: dict = field(default_factory=dict)

    def __post_init__(self):
        self.ways_in = {"session": {}}
        if self.member:
            session = signed_in(self.member).cookies["facegold_session"].value
            token = create_token(self.member.user, "A script", 30)
            self.ways_in = {"session": {"Cookie": f"facegold_session={session}"}}
            self.ways_in["token"] = {"Authorization": f"Bearer {token}"}
            rows = {
                "token_id": self.member.user.api_tokens,
                "assignment_id": self.member.assignments,
                "upload_id": self.member.uploads,
                "export_id": Export.objects.filter(owner=self.member),
            }
            self.own = {name: list(kind.values_list("pk", flat=True)) for name, kind in rows.items()}

    def cases(self, name, parameters, values):
        """(whose object, its addresses, whether they are open to this asker)"""
        allowed = self.who in ACCESS[name]
        if PERSONAL & set(parameters):
            yield "a colleague's", addresses_of(name, parameters, values), False
            yield (
                "own",
                addresses_of(name, parameters, values | dict.fromkeys(PERSONAL, ()) | self.own),
                allowed,
            )
            return
        yield "the study's", addresses_of(name, parameters, values), allowed
        if self.who.endswith("elsewhere") and sum(one.endswith("_id") for one in parameters) > 1:
            mixed = values | {"study_id": [self.member.study_id]}
            yield "foreign, under one's own study", addresses_of(name, parameters, mixed), False


def with_every_kind_of_media(recording):
    size, frames = (recording.width, recording.height), recording.frame_count
    rays = ray_grid(size, lambda x, y: ((x - 160) / 300, (y - 120) / 300))
    with write_depth(recording.files.depth) as store:
        store.add(np.full(size[::-1], 500, np.uint16))
        store.finish(Rig(size, rays, rays, np.eye(3), np.zeros(3), 1), np.zeros(frames, int))
    track = np.zeros(frames, ROW)
    track["confidence"], track["points"] = 1, make.face_points(recording)
    np.save(recording.files.track, track)
    Recording.objects.filter(pk=recording.pk).update(has_depth=True, face_box=[0, 0, *size])


@pytest.fixture
def lab(study, settings):
    """The values of every parameter, and everyone who asks."""
    settings.REQUEST_RATES = dict.fromkeys(settings.REQUEST_RATES, (10**6, 1))
    recording = make.add_recording(study, sound=True)
    key_frame = make.add_key_frame(recording, 4)
    colleagues = [make.make_member(study, "annotator", "clinician") for _ in range(2)]
    answer_item(colleagues, key_frame, [face(key_frame), face(key_frame, 20)])
    answer_item(colleagues[:1], recording, [events((2, 5))])
    demo = make.make_member(study, "annotator", user=make.make_user(is_demo=True))
    add_leftovers(study)

    people = {role: make.make_member(study, role) for role in MEMBER}
    people |= {who: make.make_member(study, *MEMBER) for who in ("removed", "owes two-factor")}
    other, strict = make.make_study("Other"), make.make_study("Strict")
    people |= {f"{role} elsewhere": make.make_member(other, role) for role in WORKER}
    people["admin elsewhere"] = make.admin_of(other)
    make.make_member(strict, "clinician", user=people["owes two-factor"].user)
    TwoFactorRule.objects.create(study=strict)
    make.assign(people["removed"], recording)
    make.submit(people["removed"].assignments.get())
    set_roles(people["removed"], [], by=None)
    ensure_agreement(people["admin"])
    request_export(people["admin"])
    values = route_values(key_frame) | {"member_id": [demo.pk, colleagues[0].pk]}

    for who in ("clinician", "owes two-factor"):
        make.assign(people[who], recording)
    make.assign(people["annotator"], make.add_key_frame(recording, 6))
    start = suggest(recording, [])
    start.curves_path.parent.mkdir(parents=True, exist_ok=True)
    start.curves_path.write_bytes(bytes(96))
    assign_brows(people["annotator"], recording, "calibration", "suggestions")
    people["annotator"].assignments.filter(kind="intervals").update(suggestions=start)
    assert Desk(people["reviewer"]).take()
    with_every_kind_of_media(recording)
    Learning.objects.update_or_create(study=study, defaults={"figures": {"curve": [[0, 2], [9, 1]]}})
    begin_uploads(people["admin"], [Offer("a.mp4", 9, "1")])
    Study.objects.filter(pk=study.pk).update(synthetic=True)

    theirs = Export.objects.filter(owner=make.admin_of(study))
    values["export_id"] = [theirs.first().pk]
    values |= {name: values[name][:1] for name in ("job_id", "release_id", "item_id")}
    values["assignment_id"] = [work.pk for work in colleagues[0].assignments.all()]
    return values, [Asker("signed out"), *(Asker(who, member) for who, member in people.items())]


def ask(client, method, path, headers):
    """The status, 401 for being sent to sign in, and whether anything was written. Nothing stays written."""
    writes = []

    def watch(execute, sql, *more):
        notes_use = sql.startswith(('UPDATE "django_session"', 'UPDATE "annotator_apitoken"'))
        writes.append(sql.startswith(("INSERT", "UPDATE", "DELETE")) and not notes_use)
        return execute(sql, *more)

    with transaction.atomic(), connection.execute_wrapper(watch):
        reply = client.generic(method, path, headers=headers)
        transaction.set_rollback(True)
    client.cookies.clear()
    turned_away = reply.get("Location") in (f"/sign-in/?next={path}", "/account/two-factor/")
    return (401 if turned_away else reply.status_code), any(writes)


def methods_of(client, path, asker):
    """Those that the route has."""
    known = ("GET", "POST", "PUT", "PATCH", "DELETE") if path.startswith("/api/") else ("GET", "POST")
    return [method for method in known if ask(client, method, path, asker.ways_in["session"])[0] != 405]


def test_every_route_has_a_line_in_the_table():
    assert {name for name, _ in named_routes()} == set(ACCESS)


@pytest.mark.one_database
def test_each_route_is_open_to_those_in_the_table_and_to_nobody_else(lab):
    (values, askers), client, faults = lab, Client(raise_request_exception=False), []
    stranger = next(asker for asker in askers if asker.who == "removed")

    for name, parameters in named_routes():
        example = addresses_of(name, parameters, values)[0]
        methods = methods_of(client, example, stranger)
        ways_in = (
            ["session", "token"] if example.startswith("/api/") and name != "api-session" else ["session"]
        )
        for asker, method, way_in in product(askers, methods, ways_in):
            if (headers := asker.ways_in.get(way_in)) is None:
                continue
            for whose, paths, allowed in asker.cases(name, parameters, values):
                replies = (ask(client, method, path, headers) for path in paths)
                if not allowed:
                    fault = any(status not in REFUSALS or wrote for status, wrote in replies) and "let in"
                else:
                    fault = all(status in REFUSALS or status >= 500 for status, _ in replies) and "refused"
                if fault and not (allowed and name in WITHOUT_CONTENT):
                    faults.append(f"{method} {name}: {asker.who} is {fault} by {way_in}, object: {whose}")

    assert not faults, "\n".join(faults)
