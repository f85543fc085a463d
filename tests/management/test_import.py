"""The import's rules, on the steps that the page and the command share, and the command itself."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from django.apps import apps
from PIL import Image

from annotator.actions.filing import file_recording
from annotator.actions.importing.report import Options, described_line
from annotator.actions.importing.run import run_import
from annotator.actions.importing.targets import ByName
from annotator.core.file_names import Filing
from annotator.formats.pts import pts_text
from annotator.formats.registry import FORMATS
from annotator.formats.table_records import point_columns
from annotator.models import KeyFrame, PreLabel, Study
from tests.support import studies as make
from tests.support.clips import numbered_picture, read_number, write_numbered_clip
from tests.support.exports import download, freeze, zip_bytes
from tests.support.neuroface import put_sheet, some_face, stored_numbers, write_neuroface_folder
from tests.support.review import Desk, answer_item, events, face

FACE = some_face(np.random.default_rng(0))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lab").mkdir()
    return tmp_path / "lab"


@pytest.fixture
def take(study, tmp_path, folder):
    """Each import is run dry first, which must foretell it and change nothing."""

    def run(*paths, into=study, **options):
        before = row_counts()
        dry, real = (
            run_import(into, paths or [folder], tmp_path, Options(**options), write=write)
            | {"rows": row_counts()}
            for write in (False, True)
        )
        assert (dry["rows"], dry["counts"]) == (before, real["counts"])
        return real | {"text": "\n".join(map(described_line, real["lines"]))}

    return run


def row_counts():
    return {model.__name__: model.objects.count() for model in apps.get_app_config("annotator").get_models()}


def created(report):
    return {kind: own["created"] for kind, own in report["counts"].items() if own["created"]}


def clip(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_numbered_clip(path, **{"frames": 6, "metadata": {"comment": str(path)}} | options)


def filings(study):
    rows = study.recordings.values_list("participant__code", "participant__group", "visit", "task__code")
    return sorted(tuple(one or "" for one in row) for row in rows)


@pytest.mark.parametrize("first_frame", [0, 1])
def test_a_neuroface_folder_is_imported_released_exported_and_imported_with_every_number(
    facegold, folder, tmp_path, first_frame
):
    numbers = write_neuroface_folder(folder, first_frame)

    assert f"count from {first_frame}, as its pictures show" in facegold("import", folder).stdout
    assert stored_numbers(Study.objects.get(name="lab")) == numbers
    make.run_jobs()  # Or a server left from an earlier test would add rows between the counts.
    before = row_counts()
    assert json.loads(facegold("import", folder, "--json").stdout)["changes"] == 0
    assert row_counts() == before

    facegold("release", "freeze", "v1")
    facegold("export", "--release", "v1", "--format", "neuroface", "--videos", "--out", "v1.zip")
    facegold("verify", "v1.zip")
    facegold("import", "v1.zip", "--new", "--study", "Again")

    again = Study.objects.get(name="Again")
    assert stored_numbers(again) == numbers
    make.run_jobs()
    for key_frame in KeyFrame.objects.filter(recording__study=again):
        assert (
            read_number(Image.open(key_frame.recording.files.still(key_frame.frame_index)))
            == key_frame.frame_index
        )


def test_without_pictures_the_command_asks_how_frames_count_and_writes_nothing(facegold, folder):
    numbers = write_neuroface_folder(folder, first_frame=1, pictures=False)
    study = make.make_study()

    assert "--frames-from" in facegold("import", folder, status=1).stderr
    assert not study.recordings.exists()
    assert "Created, faces (3)" in facegold("import", folder, "--frames-from", 1, "--dry-run").stdout
    facegold("import", folder, "--frames-from", 1)

    assert stored_numbers(study) == numbers


def test_an_empty_folder_leaves_no_study_behind(facegold, folder):
    refused = facegold("import", folder, "--new", status=1)

    assert refused.stderr == f"Error: {folder}: holds nothing to import.\n"


def test_wrong_totals_are_listed_and_bad_rows_and_videos_cost_only_themselves(take, folder):
    write_neuroface_folder(folder)
    video = folder / "Stroke/Videos/OP01_02_NSM_BROW_color.avi"
    video.write_bytes(b"not a video")
    put_sheet(
        folder / "SLP_Assessment_HC.xlsx",
        ["N001_02_BBP_NORMAL_color.avi", "N001", *[1] * 5, 6, None, *[7] * 5],
    )

    report = take()

    assert created(report) == {"recordings": 3, "participants": 2, "faces": 9, "ratings": 5}
    for line in (
        "HC.xlsx, row 2: SLP1's total is 6, but the scores add up to 5.",
        "HC.xlsx, row 2: SLP2's 7 is not a score from 1 to 5.",
        "Refused, recordings: lab/Stroke/Videos/OP01_02_NSM_BROW_color.avi: ",
    ):
        assert line in report["text"]


@pytest.mark.parametrize(
    "sheet",
    [
        "file,participant,group,visit,task\na.mp4,007,ALS,1,KISS\nb.mp4,P2,HC,2,OPEN\n",
        "\ufeffOur videos;;\n\nTASK;Subject ID;File Name;Visit;Group\r\n"
        "kiss;007;A.MP4;1,0;als\r\n;;;;\r\nOpen ;P2;b;2;hc\r\n",
        "file\tparticipant\tgroup\tvisit\ttask\nlab\\a.mp4\t007\tALS\t1\tNSM_KISS\nb.mp4\tP2\tHC\t2\tOPEN\nTotal\t2",
    ],
)
def test_a_sheet_as_people_save_it_files_the_videos(take, study, folder, sheet):
    for name in ("a.mp4", "b.mp4"):
        clip(folder / name)
    (folder / "sheet.csv").write_text(sheet)

    assert take()["refusals"] == 0
    assert filings(study) == [("007", "ALS", "1", "KISS"), ("P2", "HC", "2", "OPEN")]


def test_a_sheets_bad_rows_are_refused_by_row_and_cause(take, study, folder):
    for name in "abcd":
        clip(folder / f"{name}.mp4")
    rows = ["a,P1,ALS,KISS,pictures", "b,P2,HC,WINK,", "c,P3,HC,KISS,maybe", "d,P4,PS,,", "e,P5,HC,KISS,"]
    (folder / "sheet.csv").write_text("\n".join(["file,participant,group,task,consent", *rows]))

    text = take()["text"]

    for cause in (
        "row 3: The study has no task 'WINK'",
        "row 4: Consent is 'maybe'",
        "row 6: There is no file 'e'",
    ):
        assert cause in text
    assert list(study.participants.values_list("code", "consent")) == [
        ("P1", "pictures"),
        ("P4", "not_recorded"),
    ]


def test_a_pattern_files_a_zip_and_a_later_correction_outlasts_another_import(take, study, folder, tmp_path):
    clip(folder / "palsy/week1-Q7-kiss.mp4")
    clip(folder / "palsy/notes.mp4")
    packed = tmp_path / shutil.make_archive(str(tmp_path / "videos"), "zip", folder)
    pattern = "{group}/{visit}-{participant}-{task}"

    assert "notes.mp4: The name does not fit" in take(packed, pattern=pattern)["text"]
    assert filings(study) == [("Q7", "palsy", "week1", "KISS")]
    file_recording(study.recordings.get(), Filing("Q8", "", "week2", "OPEN"), by=make.admin_of(study).user)

    assert take(packed, pattern=pattern)["changes"] == 0
    assert filings(study) == [("Q8", "", "week2", "OPEN")]


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("../out.txt", 1, "leads out"), ("/tmp/out.txt", 1, "leads out"), ("a.txt", 300 * 2**20, "the limit")],
)
def test_a_zip_can_neither_leave_its_folder_nor_unpack_past_the_limit(
    take, folder, tmp_path, name, size, cause
):
    with zipfile.ZipFile(folder / "bad.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(zipfile.ZipInfo(name), bytes(size), zipfile.ZIP_DEFLATED, 1)

    assert cause in take()["text"]
    assert not list(tmp_path.rglob("*.txt"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("landmarks.csv", ",".join(["image", *point_columns(0)])),
        ("ratings.csv", "recording,rater,aspect,score"),
        (
            "tasks.json",
            '[{"data": {"image": "a.png"}, "annotations": [{"result": [{"type": "brushlabels"}]}]}]',
        ),
        ("coco.json", '{"images": [], "annotations": [], "categories": []}'),
        ("dlib.xml", "<dataset><images/></dataset>"),
    ],
)
def test_a_file_that_gives_nothing_is_refused(take, folder, name, content):
    (folder / name).write_text(content)

    assert take()["text"] == f"Refused, files and rows: lab/{name}: holds no face’s points and no rating."


def test_faces_of_unknown_origin_are_pre_labels_until_someone_says_that_they_are_answers(take, study, folder):
    Image.fromarray(numbered_picture(1)).save(folder / "P01_KISS.png")
    (folder / "P01_KISS.pts").write_text(pts_text(FACE))

    assert created(take()) == {"recordings": 1, "participants": 1, "pre-labels": 1}
    assert (PreLabel.objects.get(engine="imported").points, study.assignments.count()) == (FACE.tolist(), 0)
    assert take()["changes"] == 0
    assert created(take(take_as="answers", annotator="Ada")) == {"faces": 1}
    # The same points under a second name would pass for perfect agreement.
    assert take(take_as="answers", annotator="Ben")["changes"] == 0
    (folder / "P01_KISS.pts").write_text(pts_text(FACE + 3))
    assert "another answer by Ada, which stays" in take(take_as="answers", annotator="Ada")["text"]
    take(take_as="answers", annotator="Ben")

    work = study.assignments.order_by("round")
    assert [(one.member.user.name, one.round) for one in work] == [("Ada", "first"), ("Ben", "second")]
    assert work[0].submission.answer["points"] == FACE.tolist()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a/R0001_000003": FACE, "b/R0001_000003": FACE + 9}, "has another face for that picture"),
        ({"R0001_000012": FACE}, "has 12 frames, and none numbered 12"),
        ({"R0001_000003": FACE * 4}, "lie outside"),
        ({"R0001_000003": FACE / 320}, "not in shares of the picture"),
        ({"R0002_000003": FACE}, "neither among the files nor in the study"),
    ],
)
def test_a_face_that_does_not_fit_is_refused(take, study, folder, files, cause):
    make.add_recording(study)
    for name, points in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.pts").write_text(pts_text(points))

    report = take(take_as="answers")

    assert (cause in report["text"], report["changes"]) == (True, 0)


@pytest.mark.parametrize("key", FORMATS)
def test_each_formats_export_adds_nothing_at_home_and_returns_in_another_study(take, study, tmp_path, key):
    recording, people = make.add_recording(study), [make.make_member(study, "annotator", "clinician")]
    answer_item(
        people, make.add_key_frame(recording, 7), [make.landmark_answer(FACE.round(), unplaceable=[3])]
    )
    answer_item(people, recording, [make.rating_answer()])
    answer_item(people, recording, [events((1, 4), (6, 9, "frown", "left"))])
    (tmp_path / "set.zip").write_bytes(zip_bytes(study, formats=[key, "eaf"], extras=["pictures", "videos"]))
    other = make.make_study("Other")

    at_home, elsewhere = take(tmp_path / "set.zip"), take(tmp_path / "set.zip", into=other)

    assert (at_home["changes"], at_home["refusals"], elsewhere["refusals"]) == (0, 0, 0), elsewhere["text"]
    assert filings(other) == filings(study)
    answers = {work.kind: work.submission.answer for work in other.assignments.all()}
    assert (other.assignments.count(), KeyFrame.objects.get(recording__study=other).frame_index) == (3, 7)
    assert answers["landmarks"]["unplaceable"] == [3]
    assert np.array_equal(np.delete(answers["landmarks"]["points"], 3, 0), np.delete(FACE.round(), 3, 0))
    assert answers["rating"]["scores"] == make.rating_answer()["scores"]
    assert answers["intervals"]["intervals"] == events((1, 4), (6, 9, "frown", "left"))["intervals"]


def test_a_reviewed_rating_returns_from_an_export(take, study, tmp_path):
    people = [make.make_member(study, "clinician") for _ in range(2)]
    answer_item(people, make.add_recording(study), [make.rating_answer([1] * 5), make.rating_answer([5] * 5)])
    desk = Desk(make.make_member(study, "reviewer"))
    desk.submit(desk.take("rating"), make.rating_answer([3] * 5))
    download(study, freeze(study), extras=["videos"]).extractall(tmp_path / "set")

    assert take(tmp_path / "set")["changes"] == 0
    other = make.make_study("Other")
    take(tmp_path / "set", into=other)

    assert stored_numbers(other)[1] == {("P01", "HC", "KISS"): [[3] * 5]}


def test_a_correction_outlasts_an_import_and_its_key_frame_stays_single(take, study, folder):
    work = make.assign(make.make_member(study, "annotator"), make.add_key_frame(make.add_recording(study), 5))
    corrected = make.submit(work, face(work.key_frame, 4))
    (folder / "R0001_000005.pts").write_text(pts_text(FACE))

    take()
    take(take_as="answers")

    assert (study.assignments.get(round="first").submission, KeyFrame.objects.count()) == (corrected, 1)


def test_an_interval_file_gives_suggestions_once(take, study, folder):
    clip(folder / "P1_BROW.mp4", frames=30)
    (folder / "P1_BROW.csv").write_text("start_s,end_s,label\n0.2,0.6,raise\n")
    (folder / "P2_BROW.csv").write_text("start_s,end_s,label\n0.2,0.6,raise\n")

    report = take()
    make.run_jobs()

    assert "'P2_BROW' is neither among the videos nor in the study" in report["text"]
    [segment] = study.recordings.get().brow_suggestions.last().read_segments()
    assert (segment.start_frame, segment.end_frame, take()["changes"]) == (5, 14, 0)


def test_what_an_answers_file_loses_is_told_and_never_passes_for_no_events(take, study, folder):
    for person, rows in (("P1", "0.2,0.6,raise\n0.7,0.9,\n"), ("P2", "0.2,0.6,\n"), ("P3", "")):
        clip(folder / f"{person}_BROW.mp4", frames=30)
        (folder / f"{person}_BROW.csv").write_text(f"start_s,end_s,label\n{rows}")

    text = take(take_as="answers")["text"]

    assert "P1_BROW.csv: Rows without a label are left out: 1." in text
    assert "Refused, eyebrow answers: lab/P2_BROW.csv: no event is left of it. Rows without" in text
    assert "P3_BROW.csv: It holds no events, and counts as an answer" in text
    assert sorted(study.assignments.values_list("recording__participant__code", flat=True)) == ["P1", "P3"]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("/elsewhere/b/v1/KISS.mp4", ["b/v1/KISS.mp4"]),
        ("A\\V1\\kiss", ["a/v1/KISS.avi", "a/v1/KISS.mp4"]),
        ("a/v1/KISS.avi", ["a/v1/KISS.avi"]),
        ("c/v1/KISS.mp4", ["a/v1/KISS.mp4", "b/v1/KISS.mp4"]),
        ("v2/KISS.mov", ["a/v2/KISS.mp4"]),
        ("7", ["007.mp4"]),
        ("OPEN.mp4", []),
    ],
)
def test_a_name_finds_the_files_that_share_most_of_its_folders(name, found):
    files = ("b/v1/KISS.mp4", "a/v2/KISS.mp4", "a/v1/KISS.avi", "a/v1/KISS.mp4", "007.mp4")

    assert ByName(zip(files, files, strict=True)).find(name) == found


def test_the_methods_text_claims_no_blinding_for_imported_answers(take, study, folder):
    write_neuroface_folder(folder)
    take()
    make.run_jobs()

    page = make.client_for(make.admin_of(study)).get(f"/studies/{study.pk}/agreement/").content.decode()

    assert "The answers of M02, M03 and M04 were imported" in page
    assert "1 annotator placed" in page
    assert "done in facegold" not in page
