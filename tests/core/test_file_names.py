import pytest

from annotator.core.file_names import Filing, filing_from_name
from annotator.core.neuroface import TASKS


@pytest.mark.parametrize(
    ("name", "participant", "visit", "task"),
    [
        ("A002_02_BBP_NORMAL_color.avi", "A002", "02", "BBP"),
        ("OP03_02_DDK_PATAKA_color.avi", "OP03", "02", "PATAKA"),
        ("p07 kiss.MOV", "p07", "", "KISS"),
        ("P07-v2-brow.mp4", "P07", "v2", "BROW"),
        ("ALS-12_open.mp4", "ALS-12", "", "OPEN"),
        ("007_SPREAD.mp4", "007", "", "SPREAD"),
        ("Smith_KISS.mp4", "", "", "KISS"),
        ("20260131_KISS.mp4", "", "", "KISS"),
        ("2026-01-31-KISS.mp4", "", "", "KISS"),
        ("ALS_01_KISS.mp4", "", "", "KISS"),
        ("IMG0042.mov", "", "", ""),
        ("P07_KISS_OPEN.mp4", "", "", ""),
    ],
)
def test_a_name_gives_only_what_it_plainly_says(name, participant, visit, task):
    assert filing_from_name(name, [task.code for task in TASKS]) == Filing(participant, "", visit, task)
