"""Markers are planted in all that must stay hidden, and every route is fetched as every role."""

import io
import zipfile
from types import SimpleNamespace

import pytest

from annotator.actions.exports import request_export
from tests.support import studies as make
from tests.support.access_table import ACCESS, SIGNED_IN
from tests.support.review import Desk, face
from tests.support.routes import add_leftovers, every_address, route_values

IDENTITY = {"file name": "zqfile", "participant": "zqperson", "group": "zqgroup", "visit": "zqvisit"}
ANSWERS = {"comment": "zqcomment", "point": "123.456"}
METADATA = {"title": "zqtitle"}
ANY_USERS_ROUTES = {name for name, who in ACCESS.items() if who >= SIGNED_IN}


@pytest.fixture
def planted(study):
    recording = make.add_recording(
        study,
        file_name="zqfile_postop.mp4",
        participant="zqperson",
        group="zqgroup",
        visit="zqvisit",
        metadata=METADATA,
    )
    key_frame = make.add_key_frame(recording, 4)
    colleague = make.make_member(study, "annotator", "clinician")
    points = [[123.456, 50], *make.face_points(recording)[1:]]
    make.submit(make.assign(colleague, key_frame), make.landmark_answer(points))
    make.submit(make.assign(colleague, recording), make.rating_answer(comment="zqcomment"))
    add_leftovers(study)
    return SimpleNamespace(study=study, recording=recording, key_frame=key_frame)


def addresses(planted):
    return [route for route in every_address(route_values(planted.key_frame)) if route[0] != "sign-out"]


def received(reply):
    body = reply.getvalue()
    if reply.get("Content-Type") == "application/zip":
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(archive.read(name) for name in archive.namelist())
    return (f"{reply.headers}{reply.cookies}".encode() + body).lower()


def found(markers, client, routes, methods=("GET",)):
    replies = [(path, client.generic(method, path)) for _, path in routes for method in methods]
    assert [path for path, reply in replies if reply.status_code >= 500] == []
    contents = [(path, received(reply)) for path, reply in replies]
    return {
        what: path
        for path, content in contents
        for what, marker in markers.items()
        if marker.encode() in content
    }


def test_the_markers_do_reach_an_admin(planted):
    seen = found(IDENTITY | ANSWERS, make.client_for(make.admin_of(planted.study)), addresses(planted))

    assert seen.keys() == (IDENTITY | ANSWERS).keys()
    assert b"zqtitle" in planted.recording.files.original.read_bytes()


@pytest.mark.parametrize("has_answered", [False, True])
@pytest.mark.parametrize("role", ["clinician", "annotator"])
def test_a_blinded_member_receives_no_marker(planted, role, has_answered):
    member = make.make_member(planted.study, role)
    work = (planted.recording, "first") if role == "clinician" else (planted.key_frame, "second")
    own = make.assign(member, *work)
    if has_answered:
        make.submit(own)
    hidden = IDENTITY | ANSWERS | METADATA | {"checksum": planted.recording.sha256, "code": "r0001"}
    client, routes = make.client_for(member), addresses(planted)

    assert found(hidden, client, routes, ("GET", "POST", "OPTIONS", "DELETE")) == {}
    opened = [
        path for name, path in routes if name not in ANY_USERS_ROUTES and client.get(path).status_code < 400
    ]
    own_lists = [f"/studies/{planted.study.pk}/{rest}" for rest in ("", "work/", "assignments/")]
    assert f"/work/{own.pk}/" in opened
    assert [path for path in opened if str(own.pk) not in path and not path.endswith(tuple(own_lists))] == []
    identifiers = {"recording": str(planted.recording.pk), "key frame": str(planted.key_frame.pk)}
    assert found(identifiers, client, [(None, path) for path in opened]) == {}


def test_a_reviewer_sees_the_answers_in_their_queue_but_not_whose_they_are(planted):
    study, author = (
        planted.study,
        make.make_member(planted.study, "annotator", "clinician", "reviewer", user=make.make_user("zqname")),
    )
    make.submit(make.assign(author, planted.key_frame, "second"), face(planted.key_frame, 20))
    make.submit(make.assign(author, planted.recording), make.rating_answer([5] * 5))
    desk = Desk(make.make_member(study, "reviewer", "clinician"))
    own = make.assign(desk.member, planted.recording)
    assert (desk.take("rating"), bool(desk.take())) == (None, True)
    assert found(ANSWERS, desk.client, addresses(planted)).keys() == {"point"}

    make.submit(own)
    desk.take("rating")

    authors = {
        "name": "zqname",
        "member": str(author.pk),
        "mean shape": '"source":"mean_shape"',
        "round": '"second"',
    }
    theirs = {str(pk): str(pk) for pk in author.assignments.values_list("pk", flat=True)}
    hidden = (
        IDENTITY | METADATA | authors | theirs | {"code": "r0001", "recording": str(planted.recording.pk)}
    )
    routes = [
        (name, path) for name, path in addresses(planted) if name not in ("api-schema", "api-face-model")
    ]
    # A refusal may repeat the address that was asked for.
    routes = [route for route in routes if desk.client.get(route[1]).status_code < 400]
    assert found(hidden | ANSWERS, desk.client, routes, ("GET", "POST", "OPTIONS")).keys() == ANSWERS.keys()


def test_an_admin_who_also_rates_sees_no_answer_to_an_item_before_giving_their_own(planted):
    head = make.make_member(planted.study, "admin", "clinician", "annotator")
    own = [make.assign(head, planted.recording), make.assign(head, planted.key_frame, "second")]
    make.submit(make.assign(head, make.add_recording(planted.study)))
    client = make.client_for(head)
    request_export(head)
    assert found(ANSWERS, client, addresses(planted)) == {}

    for assignment in own:
        make.submit(assignment)
    request_export(head)

    assert found(ANSWERS, client, addresses(planted)).keys() == ANSWERS.keys()
    make.submit(own[0], make.rating_answer([5] * 5))
    assert (own[0].unaided.number, own[0].submission.number) == (1, 2)
