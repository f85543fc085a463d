"""Each format's conventions, against its owner's reader or files."""

import json
import re

import dlib
import numpy as np
import pytest
from lxml import etree
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotator.core.errors import BadInput
from annotator.formats import documents
from annotator.formats.registry import sources
from tests.support.face_records import POINTS, a_face, a_rating, read_all, recognise, written

MARKED = a_face(unplaced=[2], occluded=(10,))


def rewritten(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document, indent=1, sort_keys=True))
    return path


def test_pycocotools_reads_flags_count_and_links_and_scores_against_them(tmp_path):
    truth = COCO(written(tmp_path, "coco", MARKED) / "coco.json")
    (annotation,) = truth.anns.values()
    triples = np.reshape(annotation["keypoints"], (68, 3))

    assert triples[[2, 3, 10]].tolist() == [[0, 0, 0], [*POINTS[3], 2], [*POINTS[10], 1]]
    assert annotation["num_keypoints"] == 67
    assert (np.min(truth.cats[1]["skeleton"]), np.max(truth.cats[1]["skeleton"])) == (1, 68)
    guess = {"image_id": 1, "category_id": 1, "keypoints": annotation["keypoints"], "score": 1}
    scoring = COCOeval(truth, truth.loadRes([guess]), "keypoints")
    scoring.params.kpt_oks_sigmas = np.full(68, 0.025)
    scoring.evaluate()
    assert scoring.ious[1, 1].tolist() == [[1]]


def test_coco_is_read_in_any_order_and_in_pieces(tmp_path, monkeypatch):
    faces = [a_face(frame_index=frame, occluded=(frame,)) for frame in range(9)]
    path = rewritten(written(tmp_path, "coco", *faces) / "coco.json", lambda coco: coco["images"].pop(3))
    monkeypatch.setattr(documents, "MB", 777)
    returned, _, (refusal,) = read_all(path)

    assert [(face.frame_index, *face.occluded) for face in returned] == [(n, n) for n in range(9) if n != 3]
    assert "annotation 4: its image_id" in refusal


def test_dlib_loads_whole_pixels_in_numeric_order(tmp_path):
    written(tmp_path, "dlib", MARKED)
    (image,) = dlib.image_dataset_metadata.load_image_dataset_metadata(str(tmp_path / "dlib.xml")).images
    (box,) = image.boxes
    parts = {name: (point.x, point.y) for name, point in box.parts.items()}

    assert image.filename == "frames/R0001_000007.png"
    assert [int(name) for name in sorted(parts)] == [point for point in range(68) if point != 2]
    assert (parts["00"], parts["01"], parts["67"]) == ((0, 1), (3, 4), (168, 169))
    assert (box.rect.left(), box.rect.top(), box.rect.right(), box.rect.bottom()) == (0, 1, 168, 169)


def test_each_format_counts_from_its_own_origin(tmp_path):
    for key in ("pts", "ljson", "cvat", "label_studio", "numpy"):
        written(tmp_path, key, MARKED)
    lines = (tmp_path / "frames/R0001_000007.pts").read_text().splitlines()
    ljson = json.loads((tmp_path / "frames/R0001_000007.ljson").read_text())["landmarks"]["points"]
    cvat = etree.parse(tmp_path / "cvat.xml").findall("image/skeleton/points")
    results = json.loads((tmp_path / "label_studio.json").read_text())[0]["annotations"][0]["result"]
    config = etree.parse(tmp_path / "label_studio_config.xml")

    assert lines[3:6] == ["1 2.25", "3.5 4.75", "nan nan"]
    assert ljson[:3] == [[1.25, 0], [3.75, 2.5], [None, None]]
    assert (cvat[0].get("points"), cvat[2].get("outside"), cvat[10].get("occluded")) == ("0.5,1.75", "1", "1")
    assert [results[0]["value"][axis] for axis in "xy"] == pytest.approx([0.5 / 6.4, 1.75 / 4.8])
    for result in results:
        for label in result["value"][result["type"]]:
            assert config.xpath(f"*[@name='{result['from_name']}']/*[@value='{label}']")
    np.testing.assert_array_equal(np.load(tmp_path / "landmarks.npz")["points"], [MARKED.points])


def test_a_cvat_track_shows_nothing_between_annotated_frames(tmp_path):
    written(tmp_path, "cvat_video", *(a_face(frame_index=frame) for frame in (7, 8, 99)))
    skeletons = etree.parse(tmp_path / "cvat/R0001.xml").findall("track/skeleton")

    shown = [(one.get("frame"), {point.get("outside") for point in one}) for one in skeletons]
    assert shown == [("7", {"0"}), ("8", {"0"}), ("9", {"1"}), ("99", {"0"})]


def test_only_the_key_frames_of_a_cvat_point_track_are_answers(tmp_path):
    points = ";".join(f"{x + 0.5},{y + 0.5}" for x, y in POINTS)
    shapes = "".join(
        f'<points frame="{frame}" keyframe="{key}" outside="{outside}" points="{points}"/>'
        for frame, key, outside in ((10, 1, 0), (13, 0, 0), (16, 1, 0), (19, 1, 1))
    )
    (tmp_path / "a.xml").write_text(
        "<annotations><meta><task><mode>interpolation</mode></task><source>t.mp4</source></meta>"
        f'<track id="0" label="face" source="auto">{shapes}</track></annotations>'
    )
    faces, _, refusals = read_all(tmp_path / "a.xml")

    assert [(f.video, f.frame_index, f.is_prediction) for f in faces] == [
        ("t.mp4", n, True) for n in (10, 16)
    ]
    assert (faces[0].points.tolist(), refusals) == (POINTS.tolist(), [])


def test_label_studio_points_come_in_any_order_and_predictions_are_marked(tmp_path):
    def as_prediction(tasks):
        tasks[0]["predictions"], tasks[0]["annotations"] = tasks[0]["annotations"], [{"was_cancelled": True}]
        tasks[0]["predictions"][0]["result"].reverse()
        tasks[0]["data"] = {"img": "/data/upload/3/0a1b2c3d-my%20face.jpg"}

    path = rewritten(written(tmp_path, "label_studio", MARKED) / "label_studio.json", as_prediction)
    (face,), _, _ = read_all(path)

    assert (face.picture, face.is_prediction, face.occluded) == ("my face.jpg", True, (10,))
    np.testing.assert_array_equal(face.points, MARKED.points)


def test_a_trackers_arrays_are_predictions(tmp_path):
    np.savez(tmp_path / "clip.npz", points=[POINTS, POINTS * np.nan, POINTS], confidence=[1, 0, 1])
    faces, _, refusals = read_all(tmp_path / "clip.npz")

    assert [(f.video, f.frame_index, f.is_prediction) for f in faces] == [
        ("clip", 0, True),
        ("clip", 2, True),
    ]
    assert not refusals


def test_reads_the_files_of_dlib_mmpose_and_menpo(shared):
    peers = shared / "data/peers"
    theirs = dlib.image_dataset_metadata.load_image_dataset_metadata(str(peers / "dlib_imglab.xml"))
    expected = [
        (image.filename, [[box.parts[f"{n:02}"].x, box.parts[f"{n:02}"].y] for n in range(68)])
        for image in theirs.images
        for box in image.boxes
    ]
    assert [(f.picture, f.points.tolist()) for f in read_all(peers / "dlib_imglab.xml")[0]] == expected

    coco = COCO(peers / "coco_300w/annotations.json")
    for face, annotation in zip(read_all(peers / "coco_300w")[0], coco.anns.values(), strict=True):
        assert (face.picture, face.occluded) == (coco.imgs[annotation["image_id"]]["file_name"], ())
        np.testing.assert_allclose(face.points, np.reshape(annotation["keypoints"], (68, 3))[:, :2])

    (face,), _, _ = read_all(peers / "landmarkerio.ljson")
    (x_right, y_right), (x_left, _), (_, y_chin) = face.points[[36, 45, 8]]
    assert x_right + 50 < x_left
    assert y_right + 50 < y_chin


@pytest.mark.parametrize(
    ("name", "key", "counts"),
    [
        ("cvat_skeleton.xml", "cvat", "64554"),
        ("cvat_video_tracks.xml", "cvat", "3"),
        ("labelstudio_keypoints.json", "label_studio", "3"),
    ],
)
def test_other_peoples_shapes_are_refused_with_their_counts(shared, name, key, counts):
    faces, _, refusals = read_all(shared / "data/peers" / name)

    assert (recognise(shared / "data/peers" / name), faces) == (key, [])
    assert "".join(re.findall(r"should have 68 points, but has (\d+)", " ".join(refusals))) == counts


def test_a_folder_gives_all_its_annotations_and_passes_over_other_files(tmp_path):
    written(tmp_path, "pts", a_face())
    written(tmp_path, "csv", a_rating())
    (tmp_path / "participants.csv").write_text("participant,group\nA,HC\n")
    (tmp_path / "manifest.json").write_text('{"files": {"coco.json": "0a"}, "counts": {"landmarks": 3}}')
    (tmp_path / "notes.txt").write_bytes("Zoë".encode("cp1252"))
    (tmp_path / "frames/._R0001_000007.pts").write_bytes(b"\0")
    (tmp_path / "frames/R0001_000007.png").touch()
    faces, ratings, refusals = read_all(tmp_path)

    assert [key for key, _ in sources(tmp_path)] == ["csv", "csv", "pts"]
    assert ([face.picture for face in faces], len(ratings), refusals) == (["frames/R0001_000007.png"], 1, [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", '<!DOCTYPE dataset [<!ENTITY a "b">]><dataset/>', "has a DOCTYPE"),
        ("a.xml", "<dataset><images>", "cut-off XML"),
        ("a.xml", "<html/>", "holds no annotations"),
        ("a.json", '{"images": [], "annotations": [{"bbox": []}]}', "no keypoints"),
        ("a.json", '{"images": [{}]}', "not COCO"),
        ("a.json", '{"images": []} {}', "more after its end"),
        ("a.json", '{"images": [], "a": ' + "[" * 100_000, "nested too deeply"),
        ("a.npy", "text", "damaged"),
        ("a.csv", "participant,group\n", "neither the columns x0"),
        ("a.xls", "", "save it as .xlsx"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(BadInput, match=f"{name}: .*{cause}"):
        read_all(tmp_path / name)


def test_pickles_are_not_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", points=np.array([{}], object))
    with pytest.raises(BadInput, match="pickled"):
        read_all(tmp_path / "a.npz")
