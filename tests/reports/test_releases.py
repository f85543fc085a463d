import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.actions.filing import change_participant, file_recording
from annotator.actions.releases import freeze_release
from annotator.core.file_names import Filing
from annotator.core.splits import SplitRule, splits_of
from annotator.models import Revision
from annotator.reports.release.choices import format_titles
from tests.support import studies as make
from tests.support.exports import download, everything_in, freeze, request_zip, table, zip_bytes
from tests.support.review import Desk, answer_item, events, face

EVERYTHING = {"formats": list(format_titles()), "extras": ["pictures", "videos", "tracks"]}
CONSENTS = {"zqnone": "not_recorded", "zqnotes": "annotations", "zqstills": "pictures", "zqfilm": "video"}


def fill(study):
    """A recording for each level of consent, with every kind of answer. Returns the first face's work."""
    people = [
        make.make_member(study, "annotator", "clinician", user=make.make_user("zqname")) for _ in range(2)
    ]
    work = []
    for code, consent in CONSENTS.items():
        recording = make.add_recording(
            study, participant=code, file_name="zqfile.mp4", metadata={"title": f"zqtitle{code}"}
        )
        change_participant(recording.participant, group="HC", consent=consent, by=None)
        frame = make.add_key_frame(recording, 3)
        work += answer_item(people, frame, [face(frame, 1), face(frame, 2)])
        answer_item(people, recording, [make.rating_answer(comment="=zqcomment")] * 2)
        answer_item(people, recording, [events((2, 5))])
    return work[0]


def test_covariates_are_frozen_with_a_release_and_never_shared(study):
    recording = make.add_recording(study, visit="2")
    change_participant(recording.participant, group="HC", consent="video", by=None)
    make.submit(make.assign(make.make_member(study, "clinician"), recording))
    age = study.covariates.create(name="Age", is_number=True)
    for visit, value in (("", "60"), ("2", "61.5")):
        age.values.create(participant=recording.participant, visit=visit, value=value)
    release = freeze(study)
    age.values.update(value="99")

    assert table(download(study, release), "about/covariates.csv") == [
        {"participant": "P01", "visit": "2", "covariate": "Age", "value": "61.5"}
    ]
    assert "about/covariates.csv" not in download(study, release, use="sharing").namelist()


def test_a_release_gives_the_same_bytes_whatever_is_edited_since(study):
    work, admin = fill(study), make.admin_of(study)
    release = freeze(study)
    before = zip_bytes(study, release, **EVERYTHING)

    make.submit(work, face(work.key_frame, 30))
    desk = Desk(make.make_member(study, "reviewer"))
    assert desk.submit(desk.take()).status_code == 201
    file_recording(work.recording, Filing("P99", "ALS", "3", "OPEN"), by=admin.user)
    change_participant(study.participants.get(code="zqfilm"), group="PS", consent="pictures", by=admin.user)
    make.submit(make.assign(work.member, make.add_recording(study)))
    type(study).objects.update(name="Renamed")

    assert zip_bytes(study, release, **EVERYTHING) == before
    assert zip_bytes(study, **EVERYTHING) != before


def test_no_export_names_a_member_or_an_original_file(study):
    fill(study)

    content = everything_in(download(study, freeze(study), **EVERYTHING))

    assert [marker for marker in (b"zqname", b"zqfile", b"zqtitle", b"zqcomment") if marker in content] == [
        b"zqcomment"
    ]


def test_a_zip_for_sharing_holds_what_each_consent_allows_and_lists_the_rest(study):
    fill(study)

    archive = download(study, freeze(study), **EVERYTHING | {"use": "sharing"})

    content, names = everything_in(archive), archive.namelist()
    assert (b"zqnone" in content.lower(), b"zqcomment" in content) == (False, False)
    assert [row["participant"] for row in table(archive, "landmarks.csv")] == [
        "zqnotes",
        "zqstills",
        "zqfilm",
    ]
    assert [name for name in names if name.endswith(".png")] == [f"frames/R000{n}_000003.png" for n in (3, 4)]
    assert [name for name in names if name.endswith(".jpg") and "zqnotes" in name] == []
    assert [
        name for name in names if name.endswith(".mp4") and "R0004" not in name and "zqfilm" not in name
    ] == []
    assert "videos/R0004.mp4" in names
    assert [(row["recording"], row["left_out"]) for row in table(archive, "about/left_out.csv")] == [
        ("R0001", "everything"),
        ("R0002", "pictures"),
        ("R0002", "video"),
        ("R0003", "video"),
    ]


def test_consent_that_is_narrowed_after_a_freeze_is_obeyed_also_by_a_finished_zip(study):
    fill(study)
    release = freeze(study)
    page = request_zip(study, release, use="sharing")

    change_participant(study.participants.get(code="zqfilm"), group="HC", consent="not_recorded", by=None)

    assert (
        b"has been narrowed" in page.client.get(f"/exports/{page.context['export'].pk}/", follow=True).content
    )
    assert b"zqfilm" not in everything_in(download(study, release, use="sharing"))


def test_the_check_lists_what_is_unsettled_and_the_card_counts_it(facegold):
    study = make.make_study()
    work = fill(study)
    make.submit(work, face(work.key_frame, 30))
    make.assign(work.member, make.add_key_frame(work.recording, 9))

    listed = " ".join(facegold("release", "check").stdout.split())
    page = make.client_for(make.admin_of(study)).get(f"/studies/{study.pk}/releases/new/")

    assert "In dispute Recording Item Note R0001 Landmarks, frame 3" in listed
    assert "R0001 Landmarks, frame 9" in listed.partition("Unfinished")[2]
    assert [one.item for one in page.context["listed"]] == ["Landmarks, frame 3"]
    archive = download(study, freeze(study))
    assert [row["status"] for row in table(archive, "landmarks.csv")] == ["in_dispute", *["unreviewed"] * 3]
    card = archive.read("README.txt").decode()
    assert all(
        heading in card for heading in ("Counts", "Protocol", "Conventions", "Agreement", "Provenance")
    )


def test_two_releases_are_compared_item_by_item(facegold):
    study = make.make_study()
    work = fill(study)
    freeze_release(study, "v1", by=None)
    make.submit(work, face(work.key_frame, 1.5))
    make.submit(make.assign(work.member, make.add_key_frame(work.recording, 9)))
    freeze_release(study, "v2", by=None)

    page = make.client_for(make.admin_of(study)).get(f"/studies/{study.pk}/releases/compare/")

    found = [(one.recording, one.item, one.change) for one in page.context["page"]]
    assert sorted(found) == [
        ("R0001", "Landmarks, frame 3", "changed"),
        ("R0001", "Landmarks, frame 9", "added"),
    ]
    others = len(CONSENTS) - 1
    assert dict(page.context["comparison"].rows) == {
        "Recordings": [0, 0, 0, 0, others + 1],
        "Landmarks": [1, 0, 1, 0, others],
        "Ratings": [0, 0, 0, 0, others + 1],
        "Eyebrows": [0, 0, 0, 0, others + 1],
    }
    assert "frame 9" in facegold("release", "compare", "V1", "v2").stdout
    assert "already a release" in facegold("release", "freeze", "V2", status=1).stderr


def test_verify_names_each_changed_missing_and_added_file_of_an_export(facegold, tmp_path):
    study = make.make_study()
    fill(study)
    download(study, freeze(study)).extractall(tmp_path / "set")
    facegold("verify", "set")
    assert "landmarks.csv" in json.dumps(json.loads((tmp_path / "set/manifest.json").read_text()))

    table_file = tmp_path / "set/landmarks.csv"
    table_file.write_bytes(table_file.read_bytes().replace(b"zqfilm", b"zqfilx"))
    (tmp_path / "set/frames/R0001_000003.png").rename(tmp_path / "set/frames/new.png")

    done = facegold("verify", "set", status=1)
    assert all(name in done.stdout + done.stderr for name in ("landmarks.csv", "R0001_000003.png", "new.png"))
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    assert "manifest" in facegold("verify", "other.zip", status=1).stderr


@pytest.mark.parametrize("damage", ["original", "answer"])
def test_verify_finds_damage_in_the_data_folder(facegold, damage):
    study = make.make_study()
    work = fill(study)
    freeze(study)
    facegold("verify")

    if damage == "original":
        work.recording.files.original.write_bytes(b"overwritten")
    else:
        Revision.objects.filter(assignment=work).update(answer=face(work.key_frame, 8))

    done = facegold("verify", status=1)
    assert "R0001" in done.stdout + done.stderr


@given(st.lists(st.sampled_from(["HC", "ALS", "PS"]), min_size=1, max_size=80), st.integers(0, 2**31))
def test_splits_follow_the_seed_keep_their_shares_and_keep_earlier_places(groups, seed):
    people, rule = {f"P{number}": group for number, group in enumerate(groups)}, SplitRule(seed)

    splits = splits_of(people, rule, {})

    assert splits == splits_of(dict(reversed(people.items())), rule, {})
    for name in ("validation", "test"):
        assert abs(list(splits.values()).count(name) - 0.15 * len(people)) <= 2
    grown = splits_of(people | {f"Q{number}": "HC" for number in range(9)}, rule, splits)
    assert splits.items() <= grown.items()
