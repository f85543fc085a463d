import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Study
from tests.support import studies as make


@pytest.fixture
def admin(study):
    return make.client_for(make.admin_of(study))


def test_a_new_study_has_the_protocol_and_the_best_engine_at_hand_with_the_reason(admin, models_folder):
    assert "the built-in engine is the best at hand" in admin.get("/studies/new/").text

    admin.post("/studies/new/", {"name": "Bulbar"})

    made = Study.objects.get(name="Bulbar")
    assert (made.engine, made.tasks.count(), len(made.scale.aspects)) == ("slim", 9, 5)


def test_fan_is_the_default_where_its_weights_are_in_place(admin, fan_models_folder):
    assert '<option value="fan" selected>' in admin.get("/studies/new/").text


def test_an_invited_member_cannot_create_studies(study):
    assert (
        make.client_for(make.make_member(study, "admin")).post("/studies/new/", {"name": "Mine"}).status_code
        == 404
    )


def test_a_scale_of_ones_own_reaches_the_clinician_and_locks_once_it_is_used(study, admin):
    url = f"/studies/{study.pk}/settings/"
    own = {"save_scale": "", "scale-name": "Own", "scale-text": "Eye closure\n0 none\n1 part\n2 full"}
    admin.post(url, own)
    rating = make.assign(make.make_member(study, "clinician"), make.add_recording(study))
    assert make.client_for(rating.member).get(f"/api/assignments/{rating.pk}/").json()["rating"]["scale"][
        "levels"
    ] == [0, 1, 2]
    make.submit(rating, make.rating_answer({"eye_closure": 0}))

    refused = admin.post(url, own | {"scale-name": "Changed"}, follow=True)

    assert "a clinician has already used it" in refused.text
    assert Study.objects.get().scale.name == "Own"


def test_a_study_with_recordings_is_deleted_only_by_its_name(study, admin):
    make.add_recording(study)

    assert "type its name" in admin.post(f"/studies/{study.pk}/delete/", {"typed": "A"}, follow=True).text
    assert not Study.objects.get().is_deleted


def test_codes_and_groups_in_another_letter_case_are_the_same_and_a_typo_leaves_no_participant(study, admin):
    make.add_recording(study, participant="P01", group="ALS")
    recording = make.add_recording(study, participant="P02", group="als")
    stray = make.add_recording(study, participant="P0q", group="")

    admin.post(f"/recordings/{stray.pk}/file/", {"participant": " p01 "})

    assert list(study.participants.values_list("code", "group")) == [("P01", "ALS"), ("P02", "ALS")]
    admin.post(f"/participants/{recording.participant_id}/change/", {"group": "hc", "consent": "pictures"})
    assert study.participants.filter(code="P02", group="HC", consent="pictures").exists()


def test_recordings_of_different_people_get_codes_that_are_not_taken(study, admin):
    for participant in ("p002", "", ""):
        make.add_recording(study, participant=participant)

    admin.post(f"/studies/{study.pk}/recordings/different-people/")

    assert [recording.participant.code for recording in study.recordings.all()] == ["p002", "P001", "P003"]


def test_what_people_type_stays_text(db):
    study = make.make_study("<img src=x>")
    make.add_recording(study, file_name="<img src=x>.mp4", participant='"><img src=x>', group="<img src=x>")
    client = make.client_for(make.admin_of(study))

    for page in ("", "recordings/", "participants/", "plan/", "settings/"):
        text = client.get(f"/studies/{study.pk}/{page}").text
        assert ("<img src=x>" in text, "&lt;img src=x&gt;" in text) == (False, True)


def test_no_page_asks_more_queries_of_a_larger_study(study, admin):
    worker = make.make_member(study, "annotator", "clinician")
    pages = [
        f"/studies/{study.pk}/{page}" for page in ("", "recordings/", "participants/", "people/", "plan/")
    ]
    own_pages = [f"/studies/{study.pk}/work/", f"/api/studies/{study.pk}/assignments/"]
    requests = [(admin, page) for page in (*pages, f"/api/studies/{study.pk}/recordings/")]
    requests += [(make.client_for(worker), page) for page in own_pages]

    def grow_and_count(participants):
        for participant in participants:
            recording = make.add_recording(study, participant=participant)
            make.submit(make.assign(make.make_member(study, "clinician"), recording))
            make.assign(worker, make.add_key_frame(recording))
        counts = {}
        for client, page in requests:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page).status_code == 200
            counts[page] = len(queries)
        return counts

    assert grow_and_count("A") == grow_and_count("BCD")
