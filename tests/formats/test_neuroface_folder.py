import openpyxl
import pytest

from annotator.formats.neuroface_folder import neuroface_recordings
from annotator.formats.records import DataSet
from annotator.formats.registry import FORMATS, sources
from tests.support.face_records import POINTS, a_face, a_rating, read_all, recognise, written
from tests.support.neuroface import LANDMARKS_HEADER, SHEET_HEADER, put, put_sheet

STEM = "OP01_02_DDK_PA_color"


@pytest.fixture
def folder(tmp_path):
    """Laid out by hand, as the data set is."""
    group = tmp_path / "Stroke"
    put(group / f"Landmarks_gt/{STEM}.txt", LANDMARKS_HEADER, [12, *POINTS.ravel()], [3.0, *POINTS.ravel()])
    put(group / f"Bbox_gt/{STEM}_gt.txt", ["Frame", "x1", "y1", "x2", "y2"], [12, 1, 2, 300.5, 400])
    for name in (f"Frames/{STEM}.avi_12.jpg", f"Videos/{STEM}.avi", "Videos/Thumbs.db"):
        put(group / name)
    put(tmp_path / "Healthy controls/videos/N001_02_NSM_BROW_color.AVI")
    put_sheet(
        group / "SLP_Assessment_PS.xlsx", [f"{STEM}.avi", "OP01", 1, 2, 3, 4, 5, 15, None, *[2] * 5, 11]
    )
    return tmp_path


def test_reads_faces_boxes_frames_and_ratings(folder):
    (face, other), (first, second), refusals = read_all(folder)

    assert (sources(folder), refusals) == ([("neuroface", folder)], [])
    for one in (face, other, first, second):
        assert (one.recording, one.participant, one.group, one.visit, one.task) == (
            STEM,
            "OP01",
            "PS",
            "02",
            "PA",
        )
        assert one.video == f"Stroke/Videos/{STEM}.avi"
    assert (face.frame_index, face.box, face.points.tolist()) == (12, (1, 2, 300.5, 400), POINTS.tolist())
    assert face.picture == f"Stroke/Frames/{STEM}.avi_12.jpg"
    assert (other.frame_index, other.box, other.picture) == (3, None, "")
    assert (first.rater, first.scores, first.note) == ("SLP1", a_rating().scores, "")
    assert second.total == 10
    assert second.note.endswith("PS.xlsx, row 2: SLP2's total is 11, but the scores add up to 10.")


def test_lists_every_video_also_of_a_lone_group(folder):
    listed = [(one.participant, one.group, one.task) for one in neuroface_recordings(folder)]

    assert listed == [("N001", "HC", "BROW"), ("OP01", "PS", "PA")]
    assert recognise(folder / "Healthy controls") == "neuroface"
    assert [(one.group, one.video) for one in neuroface_recordings(folder / "Stroke")] == [
        ("PS", f"Videos/{STEM}.avi")
    ]


def test_bad_files_and_rows_do_not_stop_the_others(folder):
    put(folder / "ALS/Landmarks_gt/A1_02_NSM_KISS_color.txt", ["Frame", "x1"])
    put(folder / "ALS/Landmarks_gt/A2_02_NSM_KISS_color.txt", LANDMARKS_HEADER, *[[1, *POINTS.ravel()]] * 2)
    put(folder / "ALS/Landmarks_gt/A3_02_NSM_KISS_color.txt", LANDMARKS_HEADER)
    put_sheet(
        folder / "SLP_Assessment_ALS.xlsx",
        ["A1_02_NSM_KISS_color.avi", "A2", 1, 1, 1, 1, 1],
        ["A2_02_NSM_KISS_color", "a2", 1, None, 1, 1, 1, 4],
        ["Total", None, 2, 1, 2, 2, 2],
    )
    faces, ratings, refusals = read_all(folder)

    assert (len(faces), [rating.total for rating in ratings]) == (3, [None, 15, 10])
    causes = (
        "no column headed",
        "row 3: frame 1 is in an earlier row",
        "holds no face",
        "row 2: SLP1's scores are for",
    )
    assert all(cause in refusal for cause, refusal in zip(causes, refusals, strict=True))


def test_writes_the_data_sets_names_headers_and_totals(tmp_path):
    faces = [a_face(box=(1, 2, 3.5, 4)), a_face(frame_index=9)]
    ratings = [a_rating(2, 2, None, 2, 2, rater="M10"), a_rating(rater="M2"), a_rating(round="repeat")]
    written(tmp_path, "neuroface", *faces, *ratings)
    stem = "A002_02_NSM_KISS_color"

    assert list(openpyxl.load_workbook(tmp_path / "SLP_Assessment_PS.xlsx").active.values) == [
        tuple(SHEET_HEADER),
        (f"{stem}.avi", "A002", 1, 2, 3, 4, 5, 15, None, 2, 2, None, 2, 2, None),
    ]
    assert (tmp_path / f"Stroke/Landmarks_gt/{stem}.txt").read_text().startswith(",".join(LANDMARKS_HEADER))
    boxes = (tmp_path / f"Stroke/Bbox_gt/{stem}.txt").read_text()
    assert boxes.split() == ["Frame,x1,y1,x2,y2", "7,1,2,3.5,4", "9,0,1.25,167.5,168.75"]
    assert [one.name for one in FORMATS["neuroface"].media(DataSet(faces, ratings))] == [
        f"Stroke/Videos/{stem}.avi",
        *(f"Stroke/Frames/{stem}.avi_{frame}.jpg" for frame in (7, 9)),
    ]


def test_second_takes_and_a_studys_own_codes_and_scale_return(tmp_path):
    filings = [("R1", "p_1/é", "CON"), ("R2", "P 1 É", "con"), ("R3", "", "")]
    ratings = [
        a_rating(recording=code, participant=who, group=group, visit="week 2", scores={"grade": 6})
        for code, who, group in filings
    ]
    _, returned, refusals = read_all(written(tmp_path, "neuroface", *ratings))

    assert ([(one.recording, one.participant, one.group) for one in returned], refusals) == (filings, [])
    assert all((one.visit, one.scores) == ("week 2", {"grade": 6}) for one in returned)
