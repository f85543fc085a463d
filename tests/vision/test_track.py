import numpy as np
import pytest

from annotator.core.errors import BadInput
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.track import ROW, read_track

BOX = (100, 50, 200, 170)


def saved(tmp_path, boxes):
    rows = [(0, bool(box), mean_shape_in(box) if box else np.nan, 0, 0, 0, 0, False) for box in boxes]
    np.save(tmp_path / "track.npy", np.array(rows, ROW))
    return tmp_path / "track.npy"


def test_boxes_share_and_an_extent_that_ignores_a_stray_frame(tmp_path):
    track = read_track(
        saved(tmp_path, [BOX] * 49 + [None] * 100 + [(130, 50, 230, 170)] * 50 + [(900, 900, 999, 999)])
    )

    assert [track.box(index) for index in (0, 49, -1, 200)] == [BOX, None, None, None]
    assert track.face_share == 0.5
    assert track.extent() == (100, 50, 230, 170)


def test_a_track_without_a_face_has_no_extent(tmp_path):
    assert read_track(saved(tmp_path, [None])).extent() is None


def test_a_cut_off_file_is_named(tmp_path):
    path = saved(tmp_path, [BOX] * 3)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(BadInput, match=r"track\.npy is damaged"):
        read_track(path)
