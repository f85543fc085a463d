"""Lessons on disk, for more faces than memory holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annotator.vision.atomic import replacing
from annotator.vision.training.loop import Lesson


def store_lesson(lesson: Lesson, file: Path) -> None:
    with replacing(file) as draft, draft.open("wb") as stream:
        for part in lesson:
            np.save(stream, part)


class StoredLessons(Sequence[Lesson]):
    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, index: Any) -> Any:
        with self._files[index].open("rb") as stream:
            return np.load(stream), np.load(stream)
