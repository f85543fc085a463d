"""Things kept in a temporary file, so that memory does not grow with a study."""

import os
import pickle
from array import array
from collections.abc import Hashable, Iterator
from typing import IO, Any


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: dict[Hashable, array[int]] = {}

    def __contains__(self, name: Hashable) -> bool:
        return name in self._offsets

    def add(self, name: Hashable, thing: Any) -> None:
        self._offsets.setdefault(name, array("q")).append(self._file.seek(0, os.SEEK_END))
        pickle.dump(thing, self._file, pickle.HIGHEST_PROTOCOL)

    def read(self, name: Hashable) -> Iterator[Any]:
        for offset in self._offsets.get(name, ()):
            self._file.seek(offset)
            yield pickle.load(self._file)
