import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.formats.records import DataSet
from annotator.formats.registry import FORMATS
from annotator.formats.sinks import ZipSink
from tests.support.face_records import ASPECTS, FILING, a_face, a_rating, read_all, recognise, written

ALL = (*FILING, "frame_index", "time_s", "width", "height", "occluded", "picture_name")
KEPT = dict.fromkeys(("csv", "xlsx", "coco", "numpy", "label_studio"), ALL) | {
    "neuroface": (*FILING, "frame_index"),
    "cvat": ("width", "height", "occluded", "picture_name"),
    "cvat_video": ("frame_index", "frame_count", "width", "height", "occluded"),
    "dlib": ("width", "height", "picture_name"),
    "pts": (),
    "ljson": (),
}
# Tables drop surrounding space, and ratings are matched whatever their case.
labels = st.sampled_from(["", "007", "1e3", "=1+1", "'-a", "Zoë", 'a "b",\n<c>;&', "_x0041_", "../é", "nan"])
point_sets = st.sets(st.integers(0, 67), max_size=67)


@st.composite
def data_sets(draw):
    faces = []
    for number in range(draw(st.integers(1, 2))):
        filing = {name: draw(labels) for name in FILING} | {"recording": f"R{number}"}
        size = {name: draw(st.integers(1, 8000)) for name in ("width", "height")}
        for frame in sorted(draw(st.sets(st.integers(0, 99), min_size=1, max_size=3))):
            points = np.random.default_rng(draw(st.integers(0, 999))).uniform(-50, 8000, (68, 2)).round(6)
            points[0] = 0
            unplaced = draw(point_sets)
            occluded = tuple(sorted(draw(point_sets) - unplaced))
            when = {"frame_index": frame, "time_s": round(frame / 29.97, 6)}
            faces.append(a_face(unplaced, points=points, occluded=occluded, **filing, **size, **when))
    return faces


@pytest.mark.parametrize("key", FORMATS)
@settings(max_examples=15)
@given(faces=data_sets())
def test_faces_return_as_they_left(tmp_path_factory, key, faces):
    folder = written(tmp_path_factory.mktemp(key), key, *faces)
    returned, _, refusals = read_all(folder)

    assert recognise(folder) == key.removesuffix("_video")
    assert not refusals
    returned.sort(key=lambda face: face.recording)
    for face, back in zip(faces, returned, strict=True):
        np.testing.assert_array_equal(
            back.points, np.floor(face.points + 0.5) if key == "dlib" else face.points
        )
        assert [getattr(back, name) for name in KEPT[key]] == [getattr(face, name) for name in KEPT[key]]
        assert not back.is_prediction


@pytest.mark.parametrize("key", ["csv", "xlsx"])
@settings(max_examples=15)
@given(scores=st.tuples(*[st.none() | st.integers(0, 5)] * 5), label=labels, comment=labels)
def test_ratings_return_as_they_left(tmp_path_factory, key, scores, label, comment):
    reasons = {aspect: "=too dark" for aspect, score in zip(ASPECTS, scores, strict=True) if score is None}
    ratings = [
        a_rating(
            *scores, participant=label, comment=comment, cannot_rate=reasons, round=own, extra={"a": label}
        )
        for own in ("first", "repeat")
    ]
    _, returned, refusals = read_all(written(tmp_path_factory.mktemp(key), key, *ratings))

    names = (*FILING, "rater", "round", "scores", "cannot_rate", "comment", "note", "extra")
    assert not refusals
    for rating, back in zip(ratings, returned, strict=True):
        assert [getattr(back, name) for name in names] == [getattr(rating, name) for name in names]


def zip_of(dataset):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for own in FORMATS.values():
            own.write(dataset, ZipSink(archive))
    return stream.getvalue()


@pytest.mark.parametrize("dataset", [DataSet(), DataSet([a_face()], [a_rating()])])
def test_all_formats_fit_one_zip_that_is_the_same_at_any_time(monkeypatch, dataset):
    first = zip_of(dataset)
    monkeypatch.setattr("time.time", lambda: 2e9)
    names = zipfile.ZipFile(io.BytesIO(first)).namelist()

    assert zip_of(dataset) == first
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("key", [key for key in FORMATS if key != "cvat_video"])
def test_frames_of_two_videos_with_one_name_are_four_files(key):
    faces = [a_face(recording=code, video="a.mp4", frame_index=at) for code in ("R1", "R2") for at in (7, 90)]
    stills = [one for one in FORMATS[key].media(DataSet(faces)) if one.frame_index is not None]

    assert len({still.name for still in stills}) == 4
    assert [still[1:] for still in stills] == [("R1", 7), ("R1", 90), ("R2", 7), ("R2", 90)]
    assert all(still.name[:-4].endswith(str(still.frame_index)) for still in stills)


@pytest.mark.parametrize("key", FORMATS)
def test_a_cut_off_file_is_refused_by_name(tmp_path, key):
    written(tmp_path, key, a_face())
    kinds = (".txt",) if key == "neuroface" else (".pts", ".ljson", ".xml", ".json", ".csv", ".xlsx", ".npz")
    files = [
        f for f in tmp_path.rglob("*.*") if f.suffix in kinds and not f.stem.endswith(("config", "labels"))
    ]
    file = max(files, key=lambda file: file.stat().st_size)
    file.write_bytes(file.read_bytes()[:-200])
    faces, _, refusals = read_all(tmp_path)

    assert len(faces) == (key == "cvat_video")  # There the cut falls after the face.
    assert [file.name in refusal and "\n" not in refusal for refusal in refusals] == [True]


@pytest.mark.parametrize("name", ["../a.pts", "/a.pts", "C:a.pts", "b\\..\\..\\a.pts"])
def test_nothing_is_written_outside_the_export(name):
    with (
        zipfile.ZipFile(io.BytesIO(), "w") as archive,
        pytest.raises(BadInput, match="leads out of its folder"),
    ):
        ZipSink(archive).put(name, "")
