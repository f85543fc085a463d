"""A withdrawal marks the models that saw the participant, whatever their recordings were filed as then."""

import pytest
from django.urls import reverse

from annotator.actions.deletions import undo_deletion
from annotator.actions.tuning import discard_tuning, note_download
from annotator.reports.withdrawals import Traces
from tests.support import studies as make
from tests.support.custody import withdraw


def add_face(recording):
    make.submit(make.assign(make.make_member(recording.study, "annotator"), make.add_key_frame(recording)))


def tuning_on(recording):
    tuning = recording.study.tunings.create(number=1, base="slim", protocol="loso", epochs=1, is_ready=True)
    tuning.participants.add(recording.participant)
    return tuning


def refile(recording, code):
    admin = make.client_for(make.admin_of(recording.study))
    admin.post(reverse("file-recording", args=[recording.pk]), {"participant": code})
    return recording.study.participants.get(code=code)


def test_a_model_follows_a_recording_that_it_may_have_seen_and_no_other(study):
    seen, stays, later = (make.add_recording(study, participant="P01") for _ in range(3))
    add_face(seen)
    tuning = tuning_on(seen)
    add_face(later)

    refile(later, "P03")
    owner = refile(seen, "P02")

    assert list(tuning.participants.all()) == [stays.participant, owner]
    assert withdraw(owner).marked_models == [tuning.title]


@pytest.mark.parametrize("withdraws", [False, True])
def test_a_deleted_engine_follows_a_corrected_code(study, withdraws):
    recording, admin = make.add_recording(study, participant="PO1"), make.admin_of(study).user
    add_face(recording)
    note_download(tuning := tuning_on(recording), by=admin)
    deletion = discard_tuning(tuning, by=admin)

    owner = refile(recording, "P01")

    assert [one["what"] for one in Traces.of(owner).downloads()] == ["weights"]
    if withdraws:
        withdraw(owner)
    undo_deletion(deletion, by=admin)
    assert study.tunings.get().saw_withdrawn == withdraws
