"""What a file's name says about its recording."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Filing:
    """Who is in a recording, when, and doing what. Empty means not known."""

    participant: str = ""
    group: str = ""
    visit: str = ""
    task: str = ""


def filing_from_name(file_name: str, task_codes: Collection[str]) -> Filing:
    """Read PARTICIPANT_TASK or PARTICIPANT_VISIT_TASK, as in A002_02_NSM_KISS_color.avi.

    A name without exactly one task gives nothing: the IMG0042 of a camera is no participant.
    """
    words = re.split(r"[_\s]+", PurePath(file_name).stem.strip())
    if len(words) == 1:
        words = words[0].split("-")
    places = [place for place, word in enumerate(words) if word.upper() in task_codes]
    if len(places) != 1:
        return Filing()
    before, task = words[: places[0]], words[places[0]].upper()
    is_code = bool(before) and re.fullmatch(r"[^\W\d]{1,8}-?\d{1,5}[^\W\d]?|\d{1,3}", before[0])
    if not is_code:
        return Filing(task=task)
    is_visit = len(before) > 1 and re.fullmatch(r"(v|visit|t)?\d{1,3}", before[1], re.IGNORECASE)
    return Filing(participant=before[0], visit=before[1] if is_visit else "", task=task)
