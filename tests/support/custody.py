"""Withdrawing as an admin does, and searching all that is stored for what should have gone."""

import subprocess
import zipfile

import pytest
from django.conf import settings
from django.db import connection

from annotator.models import Withdrawal
from tests.support import studies as make
from tests.support.exports import everything_in
from tests.support.review import answer_item, events, face

RAW_TABLES = """
    SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
    WHERE relnamespace IN ('public'::regnamespace, 'pg_toast'::regnamespace)
    AND pg_relation_filepath(oid) IS NOT NULL
"""


@pytest.fixture
def committed_study(transactional_db, session_server):
    """With no server, whose workers and sweeper would do a test's steps for it."""
    if session_server.is_running:
        session_server.stop()
    return make.make_study()


def add_answered(people, code, *, shift_px=1.0, comment="", **filing):
    """A recording of this participant with every kind of answer."""
    recording = make.add_recording(people[0].study, participant=code, **filing)
    frame = make.add_key_frame(recording, 3)
    answer_item(people, frame, [face(frame, shift_px), face(frame, shift_px + 20)])
    answer_item(people, recording, [make.rating_answer(comment=comment)] * 2)
    answer_item(people, recording, [events((2, 5))])
    return recording


def two_people(study):
    return [make.make_member(study, "annotator", "clinician") for _ in range(2)]


def withdraw(participant):
    admin = make.client_for(make.admin_of(participant.study))
    admin.post(f"/participants/{participant.pk}/withdraw/", {"typed": participant.code})
    return Withdrawal.objects.get(participant_id=participant.pk)


def _stored():
    for path in settings.DATA_DIR.rglob("*"):
        yield path.name, path.name.encode()
        # Closing a descriptor of SQLite's files would drop this process's locks on them.
        if path.is_file() and ".sqlite3" not in path.name:
            is_zip = path.suffix == ".zip" and zipfile.is_zipfile(path)
            yield path.name, everything_in(zipfile.ZipFile(path)) if is_zip else path.read_bytes()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("CHECKPOINT")
            cursor.execute(RAW_TABLES)
            yield "the tables' files", b"".join(row[0] for row in cursor.fetchall())
    else:
        files = settings.DATA_DIR.glob("*.sqlite3*")
        yield "SQLite's files", subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def found_in_storage(markers):
    """Where each marker is, in the data folder's names and bytes and the database's raw files."""
    return {
        what: place for place, data in _stored() for what, mark in markers.items() if mark.encode() in data
    }
