"""The recordings that an import is about, in the study or on their way in, and finding one by name."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from django.db.models import Model

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.file_names import Filing, common_start
from annotator.formats.import_contents import Contents
from annotator.models import AuditEvent, Recording, Study
from annotator.vision.suffixes import DEPTH_SUFFIXES, PHOTO_SUFFIXES, VIDEO_SUFFIXES

Item = TypeVar("Item")
SUFFIXES = (*VIDEO_SUFFIXES, *PHOTO_SUFFIXES, *DEPTH_SUFFIXES, ".zip")


def name_parts(name: object) -> list[str]:
    """A path's folders and stem, the same however a file system or a person spelled them."""
    plain = unicodedata.normalize("NFC", str(name)).casefold().strip()
    return re.split(r"[/\\]+", plain.rpartition(".")[0] if plain.endswith(SUFFIXES) else plain)


def code_key(code: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return code.lstrip("0") or "0" if code.isdecimal() else code.casefold()


class ByName(Generic[Item]):
    def __init__(self, named: Iterable[tuple[object, Item]]) -> None:
        # Sorted from the stem outwards, since thousands of folders may each hold a 0001.png.
        entries = ((name_parts(name)[::-1], _suffix(name), item) for name, item in named)
        self._items: defaultdict[str, list[tuple[list[str], str, Item]]] = defaultdict(list)
        for entry in sorted(entries, key=itemgetter(0)):
            self._items[code_key(entry[0][0])].append(entry)

    def best(self, name: object) -> tuple[tuple[int, bool], list[Item]]:
        """Of those with the name's stem, the ones that share most of its folders, and how well they fit."""
        wanted = name_parts(name)[::-1]
        entries = self._items.get(code_key(wanted[0]), [])
        at = bisect_left(entries, wanted, key=itemgetter(0))
        neighbours = entries[max(at - 1, 0) : at + 1]
        shared = max((common_start(parts, wanted) for parts, _, _ in neighbours), default=0)
        start, stop = (
            edge(entries, wanted[:shared], key=lambda entry: entry[0][:shared])
            for edge in (bisect_left, bisect_right)
        )
        own_suffix = _suffix(name)
        exact = [item for _, suffix, item in entries[start:stop] if suffix == own_suffix]
        return (shared, bool(exact)), exact or [item for _, _, item in entries[start:stop]]

    def find(self, name: object) -> list[Item]:
        return self.best(name)[1]


def _suffix(name: object) -> str:
    return str(name).rpartition(".")[2].casefold()


@dataclass(eq=False, slots=True)
class Target:
    name: str
    path: Path | None = None
    recording: Recording | None = None
    sha256: str = ""
    is_photo: bool = False
    width: int = 0
    height: int = 0
    frame_count: int = 0  # Until the video has been read, what its header says, if anything.
    step_s: float = 0.0
    filing: Filing = field(default_factory=Filing)
    said: Filing = field(default_factory=Filing)  # By annotation files.
    was_corrected: bool = False
    has_faces: bool = False
    mirrored: bool = False
    refusal: str = ""

    def take(self, recording: Recording) -> None:
        self.recording, self.sha256, self.is_photo = recording, recording.sha256, recording.is_photo
        self.width, self.height, self.frame_count = recording.width, recording.height, recording.frame_count


def changed_by_people(study: Study, action: str, only: Model | None = None) -> set[str]:
    events = AuditEvent.objects.filter(study_id=study.pk, action=action, user__isnull=False)
    if only:
        events = events.filter(subject=str(only.pk))
    return set(events.values_list("subject", flat=True))


def _stored(study: Study) -> Iterable[Target]:
    corrected = changed_by_people(study, "recording.filed")
    for recording in study.recordings.select_related("participant", "task"):
        person, task = recording.participant, recording.task
        who = (person.code, person.group) if person else ("", "")
        target = Target(recording.file_name, filing=Filing(*who, recording.visit, task.code if task else ""))
        target.take(recording)
        target.mirrored = recording.mirrored
        target.was_corrected = str(recording.pk) in corrected
        yield target


def _facts(path: Path) -> dict[str, Any]:
    from annotator.vision.decoding import open_media
    from annotator.vision.depth.sources import has_depth

    try:
        if has_depth(path):
            return {}  # Its size and length are known only once it has been read.
        with open_media(path) as media:
            size = {"is_photo": media.is_photo, "width": media.width, "height": media.height}
            return size | {"frame_count": media.expected_frames or 0, "step_s": media.usual_step_s}
    except BadInput as cause:
        return {"refusal": f"{cause}."}


def _agrees(said: Filing, filing: Filing, *names: str) -> bool:
    pairs = ((getattr(said, name), getattr(filing, name)) for name in names)
    return all(code_key(given) == code_key(own) for given, own in pairs if given and own)


class Targets:
    def __init__(self, study: Study, contents: Contents, probes: dict[str, Any]) -> None:
        self.contents, self.probes = contents, probes
        self.stored = list(_stored(study))
        self.stored_by_name = ByName((target.name, target) for target in self.stored)
        self._by_code = {t.recording.code.casefold(): t for t in self.stored if t.recording}
        self._by_sha256 = {target.sha256: target for target in self.stored}
        self._videos = ByName((path, path) for path in contents.videos)
        self._renamed = ByName(
            (path.parent / filed.recording, path) for path, filed in contents.neuroface.items()
        )
        self.pictures = ByName((path, path) for path in contents.pictures)
        self.of_file: dict[Path, Target] = {}

    @cached_property
    def _proxies_by_size(self) -> dict[int, list[tuple[Target, Path]]]:
        """An export holds a recording's copy for playing, which must not come back as a second recording."""
        found = defaultdict(list)
        for target in self.stored:
            if target.recording and (proxy := target.recording.files.proxy).exists():
                found[proxy.stat().st_size].append((target, proxy))
        return found

    @cached_property
    def _by_participant_and_task(self) -> dict[tuple[str, str], list[Target]]:
        found = defaultdict(list)
        for target in self.stored:
            found[code_key(target.filing.participant), code_key(target.filing.task)].append(target)
        return found

    def probe(self, path: Path) -> dict[str, Any]:
        """A place for what has been found out about the file, for as long as it stays the same."""
        stat = path.stat()
        return self.probes.setdefault(f"{self.contents.name(path)} {stat.st_size} {stat.st_mtime_ns}", {})

    def arrive(self, path: Path) -> Target:
        """Files with the same content are one target, which may be a recording of the study."""
        if path not in self.of_file:
            self.of_file[path] = self._target_of(path)
        return self.of_file[path]

    def _target_of(self, path: Path) -> Target:
        name = self.contents.name(path)
        try:
            if not path.is_file():
                return Target(name, path, refusal="not a file, or a link that leads nowhere.")
            probe = self.probe(path)
            sha256 = probe["sha256"] = probe.get("sha256") or sha256_of(path)
        except OSError as error:
            return Target(name, path, refusal=f"cannot be read ({error.strerror}).")
        for known, proxy in self._proxies_by_size.get(path.stat().st_size, ()):
            if sha256_of(proxy) == sha256:
                return known
        if sha256 not in self._by_sha256:
            probe["facts"] = probe.get("facts") or _facts(path)
            self._by_sha256[sha256] = Target(name, path, sha256=sha256, **probe["facts"])
        return self._by_sha256[sha256]

    def named(self, name: str, near: Path, said: Filing) -> Target | None:
        """A video among the files, else a recording of the study by its file name or its code.

        Raises BadInput, with the cause alone, if several fit.
        """
        paths = self._videos.find(f"{near}/{name}") or self._renamed.find(f"{near}/{name}")
        found = list(dict.fromkeys(map(self.arrive, paths)))
        if not found:
            # Many participants have a KISS.mp4, and every study has an R0001.
            same_name = self.stored_by_name.find(name)
            found = [t for t in same_name if _agrees(said, t.filing, "participant")]
            found = found or [t for t in same_name if t.was_corrected and len(same_name) == 1]
        if len(found) > 1:
            found = [t for t in found if _agrees(said, t.filing, "participant", "visit", "task")] or found
        coded = self._by_code.get(name_parts(name)[-1])
        if not found and coded and _agrees(said, coded.filing, "participant", "visit", "task"):
            return coded
        return only(found, f"Several recordings are named {name[:80]!r}.")

    def filed_as(self, said: Filing) -> Target | None:
        """For a row that names no recording, but says who did what."""
        if not (said.participant and said.task):
            return None
        filed = self._by_participant_and_task.get((code_key(said.participant), code_key(said.task)), ())
        found = [target for target in filed if _agrees(said, target.filing, "visit")]
        return only(found, f"{said.participant} has several recordings of {said.task}. Name the one meant.")


def only(found: list[Item], if_several: str) -> Item | None:
    if len(found) > 1:
        raise BadInput(if_several)
    return found[0] if found else None
