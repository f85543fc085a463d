import numpy as np
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from praatio import textgrid

from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS, SIDES, Interval, Segment
from annotator.formats.interval_files import SUFFIXES, interval_text, intervals_in, read_marks

NTSC = np.arange(301) * 1001 / 30000
THREE = [Interval(0, 0, "raise"), Interval(1, 29, "frown"), Interval(290, 299, "raise", "left")]


def written(folder, key, intervals, times_s=NTSC, media=""):
    path = folder / f"a{SUFFIXES[key]}"
    path.write_bytes(interval_text(key, intervals, times_s, media).encode())
    return path


@pytest.mark.parametrize("key", SUFFIXES)
@given(
    edges=st.lists(st.integers(0, 299), unique=True, max_size=20).map(sorted),
    fps=st.sampled_from([10, 14.6, 30000 / 1001, 60, 240]),
    seed=st.integers(0, 99),
)
def test_intervals_return_to_the_same_frames(tmp_path_factory, key, edges, fps, seed):
    rng = np.random.default_rng(seed)
    times_s = np.append(0, np.cumsum(rng.uniform(0.7, 1.3, 300) if seed % 2 else np.ones(300)) / fps)
    spans = zip(edges[::2], edges[1::2], strict=False)
    intervals = [Interval(*span, LABELS[rng.integers(2)], SIDES[rng.integers(3)]) for span in spans]

    path = written(tmp_path_factory.mktemp("file"), key, intervals, times_s)

    assert intervals_in(read_marks(path), times_s) == intervals


@pytest.mark.parametrize(
    "intervals", [THREE, [], [Segment(0, 9, "raise", grade="B"), Segment(10, 299, "", grade="N")]]
)
def test_an_eaf_file_is_valid_and_links_its_video(shared, tmp_path, intervals):
    document = etree.parse(written(tmp_path, "eaf", intervals, media="../my clip & é.mp4"))

    etree.XMLSchema(file=shared / "data/elan/EAFv3.0.xsd").assertValid(document)
    assert document.find(".//MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL") == "../my%20clip%20%26%20%C3%A9.mp4"
    assert {"raise", "frown"} <= {value.text for value in document.iter("CVE_VALUE")}


def test_an_event_that_another_program_adds_to_an_eaf_file_gets_an_identifier_of_its_own(tmp_path):
    path = written(tmp_path, "eaf", THREE)
    document = pympi.Elan.Eaf(str(path))
    document.add_annotation("both brows", 3337, 3704, "raise")
    document.to_file(str(tmp_path / "b.eaf"))

    identifiers = etree.parse(tmp_path / "b.eaf").xpath("//@ANNOTATION_ID")
    assert len(set(identifiers)) == 4
    assert intervals_in(read_marks(tmp_path / "b.eaf"), NTSC) == sorted([*THREE, Interval(100, 110, "raise")])


def test_a_textgrid_is_sorted_and_gap_filled_and_any_text_survives(tmp_path):
    text = 'say "é"\nagain'
    intervals = [Interval(50, 59, text), Interval(10, 19, "raise")]

    grid = textgrid.openTextgrid(written(tmp_path, "textgrid", intervals), includeEmptyIntervals=True)

    entries = grid.getTier("both brows").entries
    assert [entry.label for entry in entries] == ["", "raise", "", text, ""]
    assert [entry.start for entry in entries[1:]] == [entry.end for entry in entries[:-1]]
    for key in SUFFIXES:
        assert text in [mark.text for mark in read_marks(written(tmp_path, key, intervals)).marks]


def test_every_real_eaf_and_textgrid_file_loads(shared):
    files = [*(shared / "data/elan").glob("*.eaf"), *(shared / "data/textgrid").glob("*.TextGrid")]
    marks = {path.name: read_marks(path).marks for path in files}

    assert (len(marks), all(marks.values())) == (14, True)
    assert marks["H.TextGrid"] == marks["H_short.TextGrid"] == marks["H_UTF16.TextGrid"]
    assert marks["sample_2.7.eaf"] == marks["sample_3.0.eaf"]
    with pytest.raises(BadInput, match="no tier has raises or frowns"):
        intervals_in(read_marks(shared / "data/textgrid/mary.TextGrid"), NTSC)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy events;;\n\nLabel;Start;End\r\nRaise;0,334;0,667\r\n;;\r\n",
        "onset\toffset\tannotation\n00:00:00.334\t00:00:00.667\tbrow raise\n",
        "start_ms,end_ms,type\n334,667,AU2\n",
        "start_frame,end_frame,label\n10,19,raise\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)

    assert intervals_in(read_marks(tmp_path / "a.csv"), NTSC) == [Interval(10, 19, "raise")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("2,1,raise", "row 2: end_s is before start_s"),
        ("1,99,raise", "lies outside the recording"),
        ("1,3,raise\n2,4,frown", "overlap"),
        ("1,2,raise\n3,4,wink", "say what 'wink'"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"start_s,end_s,label\n{rows}\n")

    with pytest.raises(BadInput, match=cause):
        intervals_in(read_marks(tmp_path / "a.csv"), NTSC)
