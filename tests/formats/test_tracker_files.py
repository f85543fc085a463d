import numpy as np
import pytest

from annotator.core.brows.signals import usable_frames
from annotator.core.errors import BadInput
from annotator.formats.tracker_files import read_tracker_file
from tests.support import tracks

TIMES_S = tracks.clock(4, 25)
POINTS = tracks.moving_face(TIMES_S, [(1, 2, "raise", "both")])


@pytest.fixture
def read(tmp_path):
    def read_text(text, *arguments, **options):
        (tmp_path / "track.csv").write_text(text)
        return read_tracker_file(tmp_path / "track.csv", *arguments, **options)

    return read_text


def test_header_spaces_change_nothing_and_decimal_commas_are_refused_by_line(read):
    spaced, tight = (read(tracks.openface_text(TIMES_S, POINTS, gap)).features for gap in (", ", ","))

    assert np.array_equal(spaced.points, tight.points)
    with pytest.raises(BadInput, match=r"line 2: .*not a comma"):
        read(tracks.openface_text(TIMES_S, POINTS).replace(".", ","))


def test_a_short_file_with_a_failed_row_keeps_the_recordings_frames_and_times(read):
    own_times_s = TIMES_S * 1.2

    tracked = read(tracks.openface_text(TIMES_S, POINTS[:-2], failed=[0, 7]), own_times_s)

    assert np.flatnonzero(~usable_frames(tracked.features)).tolist() == [0, 7, 98, 99]
    assert np.array_equal(tracked.features.times_s, own_times_s)
    assert any("98" in note and "100" in note for note in tracked.notes)


def test_of_several_faces_the_one_seen_most_is_taken_unless_another_is_named(read):
    other = tracks.openface_text(TIMES_S, POINTS[:30], face_id=4).partition("\n")[2]
    text = tracks.openface_text(TIMES_S, POINTS) + other

    assert [usable_frames(read(text, face=face).features).sum() for face in (None, 4)] == [100, 30]


def test_every_real_openface_file_loads(shared):
    lengths = {
        path.stem: len(read_tracker_file(path).features) for path in (shared / "data/openface").iterdir()
    }

    assert lengths.keys() == {"subj01_timepoint01", "OpenFace_Test", "two_faces_clip1", "facsvatar_demo"}
    assert (lengths["subj01_timepoint01"], lengths["OpenFace_Test"]) == (158, 100)


def test_a_table_without_usable_columns_says_what_is_missing(read):
    with pytest.raises(BadInput, match=r"has neither points .* nor AU01_r"):
        read("frame,timestamp,confidence,success\n1,0,1,1\n")
