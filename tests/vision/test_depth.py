import json
import shutil
import time
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from annotator.core.errors import BadInput
from annotator.formats.archives import unpack
from annotator.vision.depth import store
from annotator.vision.depth.sources import has_depth, separate_depth
from annotator.vision.depth.store import DepthStore
from annotator.vision.ingest import ingest
from annotator.vision.stills import read_frames
from tests.support.clips import numbered_picture, stored_as_original, write_numbered_clip
from tests.support.realsense import SIZE, Camera

FRAMES, DROPPED = 20, 7
ON_THE_BALL = np.random.default_rng(0).uniform((140, 90), (200, 145), (40, 2))


def ingested(source, folder):
    files = stored_as_original(source, folder)
    assert has_depth(files.original)
    separate_depth(files, unpack)
    ingest(files)
    return files


def noisy(number):
    return np.random.default_rng(number).integers(0, 2**16, SIZE[::-1], np.uint16)


@pytest.fixture(scope="module")
def filmed(rs, tmp_path_factory):
    return Camera(rs).record(tmp_path_factory.mktemp("take") / "a.db3", FRAMES, noisy, dropped=[DROPPED])


@pytest.mark.parametrize("delay_s", [0, 0.06], ids=["quickly", "slower than it was filmed"])
def test_every_frame_comes_once_without_loss_and_with_the_depth_of_its_moment(
    filmed, tmp_path, monkeypatch, delay_s
):
    monkeypatch.setattr(store, "png_of", lambda depth, png=store.png_of: time.sleep(delay_s) or png(depth))

    files = ingested(filmed, tmp_path / "a")

    depth = DepthStore(files.depth)
    assert files.times_s()[:-1] == pytest.approx(np.arange(FRAMES) / 30, abs=1e-5)
    for number, pixels in read_frames(files, range(FRAMES)):
        assert np.array_equal(pixels, numbered_picture(number))
        assert np.array_equal(depth.picture(number), None if number == DROPPED else noisy(number))


def test_the_makers_own_bag_is_read(rs, shared, tmp_path):
    files = ingested(shared / "data/realsense/single_depth_color_640x480.bag", tmp_path / "a")

    depth = DepthStore(files.depth)
    assert (len(files.times_s()), depth.rig.unit_mm, depth.picture(0).shape) == (2, 1, (480, 640))
    assert (depth.surface(0).aligned() > 0).mean() > 0.5


@pytest.mark.parametrize("share", [0.01, 0.6, 0.98])
@pytest.mark.parametrize("kind", ["db3", "bag"])
def test_a_cut_off_recording_is_refused(filmed, shared, tmp_path, kind, share):
    whole = (filmed if kind == "db3" else next((shared / "data/realsense").iterdir())).read_bytes()
    (tmp_path / "cut").write_bytes(whole[: int(share * len(whole))])

    with pytest.raises(BadInput, match="cut off"):
        ingested(tmp_path / "cut", tmp_path / "a")


@pytest.mark.parametrize("unit_m", [0.000125, 0.001], ids=["SR300", "D400"])
def test_a_known_scene_returns_within_a_millimetre_and_holes_and_edges_are_missing(rs, tmp_path, unit_m):
    camera = Camera(rs, unit_m)
    scene = camera.scene()
    holed = scene.copy()
    holed[100:130, 120:175] = 0
    files = ingested(camera.record(tmp_path / "a.db3", 2, [scene, holed].__getitem__), tmp_path / "a")
    whole, with_a_hole = map(DepthStore(files.depth).surface, (0, 1))
    across = np.column_stack([np.arange(-2, 323, 0.5), np.full(650, 115.3)])

    assert np.abs(whole.points_mm(ON_THE_BALL) - camera.true_points(ON_THE_BALL)).max() < 1
    assert np.isnan(with_a_hole.points_mm(np.array([[170.0, 115]]))).all()
    # Through both edges of the ball, its shadow, and out of the picture.
    measured = np.vstack([whole.points_mm(pixel[None]) for pixel in across])
    errors = np.abs(measured - camera.true_points(across)).max(axis=1)
    assert (np.nanmax(errors) < 1, 20 < np.isnan(errors).sum() < 150) == (True, True)
    assert np.isnan(whole.points_mm(np.vstack([ON_THE_BALL, [20, 20]]))[-1]).all()
    x, y = np.rint(ON_THE_BALL).astype(int).T
    assert whole.aligned()[y, x] * unit_m * 1000 == pytest.approx(
        camera.true_points(ON_THE_BALL)[:, 2], abs=2
    )
    assert with_a_hole.aligned()[115, 170] == 0


@pytest.fixture
def folder(tmp_path):
    for name in ("color", "depth"):
        (tmp_path / "take" / name).mkdir(parents=True)
    for number in range(11):
        cv2.imwrite(tmp_path / f"take/color/{number}.png", numbered_picture(number)[..., ::-1])
        cv2.imwrite(tmp_path / f"take/depth/d_{number}.png", np.full(SIZE[::-1], 500 + number, np.uint16))
    return tmp_path / "take"


def packed(folder, **changes):
    facts = {"fx": 400, "fy": 400, "cx": 160, "cy": 120, "depth_scale": 0.001, "fps": 25} | changes
    (folder / "intrinsics.json").write_text(json.dumps(facts))
    return shutil.make_archive(str(folder), "zip", folder)


@pytest.mark.parametrize("as_video", [False, True])
@pytest.mark.parametrize(
    "lens", [{}, {"fx": 0, "intrinsic_matrix": [400, 0, 0, 0, 400, 0, 160, 120, 1], "depth_scale": 1000}]
)
def test_colour_and_depth_files_are_paired_in_the_order_of_their_numbers(folder, tmp_path, as_video, lens):
    if as_video:
        shutil.rmtree(folder / "color")
        write_numbered_clip(folder / "color.mp4", 11)

    files = ingested(packed(folder, **lens), tmp_path / "a")

    assert DepthStore(files.depth).surface(10).points_mm(np.array([[200.0, 100]]))[0] == pytest.approx(
        [51, -25.5, 510]
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"fx": "400"}, "needs fx"),
        ({"depth_scale": 1}, "metres a unit"),
        ({"width": 640}, "is for 640"),
        ({"fps": None}, "needs fps"),
    ],
)
def test_bad_intrinsics_are_named(folder, tmp_path, changes, cause):
    with pytest.raises(BadInput, match=cause):
        ingested(packed(folder, **changes), tmp_path / "a")


def test_depth_pictures_that_cannot_be_trusted_are_named(folder, tmp_path):
    cv2.imwrite(folder / "depth/d_3.png", np.zeros(SIZE[::-1], np.uint8))
    with pytest.raises(BadInput, match=r"d_3\.png is not a 16-bit"):
        ingested(packed(folder), tmp_path / "a")
    (folder / "depth/d_3.png").unlink()
    with pytest.raises(BadInput, match="11 colour frames and 10 depth"):
        ingested(packed(folder), tmp_path / "b")
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    assert not has_depth(tmp_path / "other.zip")


def test_pictures_that_are_named_for_their_time_keep_its_order(folder, tmp_path):
    for number in range(11):
        (folder / f"depth/d_{number}.png").rename(folder / f"depth/{12 + number / 4}.png")
    (folder / "depth/._12.0.png").write_bytes(b"what macOS notes about a file")

    stored = DepthStore(ingested(packed(folder), tmp_path / "a").depth)

    assert [stored.picture(frame)[0, 0] for frame in range(11)] == [*range(500, 511)]


def test_streams_that_have_each_dropped_another_picture_are_not_paired(folder, tmp_path):
    (folder / "color/3.png").unlink()
    (folder / "depth/d_8.png").unlink()

    with pytest.raises(BadInput, match=r"4\.png would be paired with depth/d_3\.png"):
        ingested(packed(folder), tmp_path / "a")


def test_a_zip_with_a_damaged_directory_has_no_depth(folder):
    path = Path(packed(folder))
    path.write_bytes(path.read_bytes().replace(b"PK\x01\x02", b"????"))

    assert not has_depth(path)
