import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.formats.pts import pts_text, read_pts

FACE = np.arange(136.0).reshape(68, 2) * 1.5


def read(folder, text):
    (folder / "face.pts").write_bytes(text.encode())
    return read_pts(folder / "face.pts")


def test_the_origin_is_written_as_one_one(tmp_path):
    text = pts_text(np.zeros((68, 2)))
    assert text.splitlines()[:4] == ["version: 1", "n_points: 68", "{", "1 1"]
    assert not read(tmp_path, text).any()


@given(st.integers(0, 1000), st.lists(st.integers(0, 67)))
def test_points_return_in_their_slots(tmp_path_factory, seed, unplaced):
    points = np.random.default_rng(seed).uniform(-100, 8000, (68, 2))
    points[unplaced] = np.nan
    np.testing.assert_allclose(read(tmp_path_factory.getbasetemp(), pts_text(points)), points, atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r\n"), ("\n", "\r"), ("\n", " \n\n"), (" ", "\t"), (".", ","), ("ver", "\ufeffver")],
)
def test_other_spellings_read_alike(tmp_path, old, new):
    np.testing.assert_array_equal(read(tmp_path, pts_text(FACE).replace(old, new)), FACE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}", "", "not a whole .pts file"),
        ("\n4 5.5\n", "\n", "but has 67"),
        ("\n4 5.5\n", "\n4 five\n", "line 5: '4 five'"),
        ("\n4 5.5\n", "\n4 inf\n", "line 5"),
        ("\n4 5.5\n", "\n4 nan\n", "line 5"),
        ("\n4 5.5\n", "\n4 5 6\n", "line 5"),
        ("}", "}" + " " * 100_000, "too large"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, old, new, cause):
    with pytest.raises(BadInput, match=f"face.pts.*{cause}"):
        read(tmp_path, pts_text(FACE).replace(old, new))


def test_reads_ibugs_own_files(shared):
    path = min((shared / "data/faces/check").glob("*.pts"))
    np.testing.assert_allclose(read_pts(path), np.loadtxt(path, skiprows=3, max_rows=68) - 1)
