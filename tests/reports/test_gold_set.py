import zipfile

import numpy as np
from PIL import Image

from tests.support import studies as make
from tests.support.clips import read_number
from tests.support.exports import download, table


def test_two_videos_of_one_name_give_distinct_files_with_their_true_frames(study):
    annotator = make.make_member(study, "annotator")
    for _ in range(2):
        recording = make.add_recording(study, file_name="a.mp4", frames=100)
        for frame in (7, 90):
            make.submit(make.assign(annotator, make.add_key_frame(recording, frame)))

    archive = download(study)

    pictures = {
        name: read_number(Image.open(archive.open(name))) for name in archive.namelist() if ".png" in name
    }
    assert pictures == {f"frames/R000{r}_{frame:06}.png": frame for r in (1, 2) for frame in (7, 90)}
    assert [row["time_s"] for row in table(archive, "landmarks.csv")] == ["0.28", "3.6"] * 2
    assert b"OWN USE" in archive.read("README.txt")
    assert not any(b"a.mp4" in archive.read(name) for name in archive.namelist())


def test_gold_is_the_first_rounds_last_submission_and_never_a_pre_label_or_an_unusable_frame(study):
    recording = make.add_recording(study)
    one, two = (make.make_member(study, "annotator") for _ in range(2))
    done, unusable, untouched = (make.assign(one, make.add_key_frame(recording, frame)) for frame in range(3))
    points = np.arange(136).reshape(68, 2) * [1, 0] + 0.0
    make.submit(done, make.landmark_answer(points + 50))
    make.submit(done, make.landmark_answer(points, unplaceable=[10], occluded=[2, 3]))
    make.submit(make.assign(two, done.key_frame, "second"), make.landmark_answer(points + 9))
    make.submit(unusable, make.landmark_answer(points, unusable="=blurred"))

    archive = download(study)

    lines = archive.read("frames/R0001_000000.pts").decode().splitlines()
    assert [list(map(float, lines[3 + point].split())) for point in (0, 2)] == [[1, 1], [5, 1]]
    assert (lines[13], len(lines)) == ("nan nan", 72)
    assert [name for name in archive.namelist() if ".pts" in name] == ["frames/R0001_000000.pts"]
    [gold], [second] = table(archive, "landmarks.csv"), table(archive, "not_gold/landmarks.csv")
    assert [gold[key] for key in ("x2", "x10", "occluded", "annotator")] == ["4", "", "2 3", "M02"]
    assert (second["x0"], second["round"]) == ("9", "second")
    provenance = table(archive, "about/provenance.csv")
    assert [[row[key] for key in ("gold", "start", "engine", "unusable")] for row in provenance] == [
        ["yes", "pre_label", "mesh", ""],
        ["no", "mean_shape", "", ""],
        ["no", "pre_label", "mesh", "'=blurred"],
    ]
    assert untouched.state == "open"


def test_ratings_come_with_their_total_and_mean_and_a_missing_aspect_has_no_total(study):
    recording = make.add_recording(study, participant="007", group="ALS")
    one, two = (make.assign(make.make_member(study, "clinician"), recording) for _ in range(2))
    make.submit(one, make.rating_answer([1, 2, 3, 4, 5], comment='Said "é",\nthen stopped'))
    make.submit(make.assign(one.member, recording, "repeat", repeat_of=one), make.rating_answer([5] * 5))
    scores = {"symmetry": 2, "rom": 2, "speed": 2, "variability": 2}
    make.submit(two, make.rating_answer(scores, cannot_rate={"fatigue": "One repetition"}))

    archive = download(study)

    rows = {(row["rater"], row["round"], row["aspect"]): row for row in table(archive, "ratings.csv")}
    assert [rows[rater, "first", "total"]["score"] for rater in ("M02", "M03")] == ["15", ""]
    assert rows["M03", "first", "fatigue"]["cannot_rate"] == "One repetition"
    assert rows["M02", "first", "rom"]["comment"] == 'Said "é",\nthen stopped'
    means = {row["aspect"]: (row["mean"], row["raters"]) for row in table(archive, "about/rating_means.csv")}
    assert (means["symmetry"], means["fatigue"]) == (("1.5", "2"), ("5.0", "1"))
    assert table(archive, "about/participants.csv") == [
        {"participant": "007", "group": "ALS", "consent": "not_recorded"}
    ]


def test_the_command_writes_the_zip_and_names_the_cause_when_it_cannot(facegold, tmp_path):
    study = make.make_study("Bulbar 2")
    make.make_study("Empty")
    make.submit(
        make.assign(make.make_member(study, "annotator"), make.add_key_frame(make.add_recording(study)))
    )

    make.add_recording(study)

    printed = facegold("export", "bulbar 2").stdout
    assert "1 gold face," in printed
    assert "Left out: 1 recording without a submitted answer." in printed
    assert len(table(zipfile.ZipFile(tmp_path / "bulbar-2-own-use.zip"), "landmarks.csv")) == 1
    for arguments, cause in [((), "Name one study"), (("--study", "Empty"), "no submitted work")]:
        refusal = facegold("export", *arguments, status=1).stderr
        assert (cause in refusal, refusal.count("\n")) == (True, 1)
