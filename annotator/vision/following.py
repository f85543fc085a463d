"""Following the main person through a recording.

The main person is the most prominent face at the start. Others are followed only while that could turn out
wrong: whoever started the camera may be gone after a second, and a face that looks new may prove to be the
main person come back. Which sightings make the track is decided at the end.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count, cycle
from typing import NamedTuple

from annotator.vision.appearance import Album, Portrait
from annotator.vision.engines.finding import (
    FOUND_LOGIT,
    KEPT_LOGIT,
    SAME_PLACE,
    FaceFinder,
    prominence,
    wider_search,
)
from annotator.vision.engines.interface import Box, Pixels
from annotator.vision.engines.networks import Mesh
from annotator.vision.engines.window import Window

# Likeness to the frame before that is asked after an abrupt change, and to the album at all times.
ACROSS_A_JOLT = 0.8
STILL_PLAUSIBLE = 0.55
# In frames. A search costs several times as much as following, so the frames between two are caught up on.
SEARCH_EVERY = 5
# Whoever has been gone this long has left the picture, and is looked for less often.
LONG_GONE, LONG_GONE_SEARCH_EVERY = 10, 10
SURVEY_EVERY = 15
CHECK_EVERY = 6
MUCH_LARGER = 2
MAX_OTHERS_FOLLOWED = 2
MAX_PEOPLE = 12


class Sighting(NamedTuple):
    person: int
    frame_index: int
    mesh: Mesh
    pixels: Pixels


@dataclass(eq=False)
class Person:
    numbers: set[int]  # more than one once they have been recognised as someone seen earlier
    mesh: Mesh
    portrait: Portrait
    album: Album = field(default_factory=Album)
    in_view: bool = True
    frame_count: int = 0
    last_frame_index: int = -1
    summed_prominence: float = 0
    seen_beside: set["Person"] = field(default_factory=set)

    @property
    def prominence(self) -> float:
        return self.summed_prominence / max(self.frame_count, 1)

    def displaces(self, earlier: "Person") -> bool:
        """Whether the recording is plainly of this person: far more prominent, or there far longer."""
        longer = self.frame_count / max(earlier.frame_count, 1)
        larger = self.prominence / max(earlier.prominence, 1)
        in_front = larger >= (MUCH_LARGER if earlier in self.seen_beside else 1.5 * MUCH_LARGER)
        return (
            (in_front and longer >= 0.75)
            or (longer >= 5 and larger >= 0.7)
            or (longer >= 15 and larger >= 0.3)
        )


class Follower:
    def __init__(self, finder: FaceFinder, start_box: Box | None = None) -> None:
        self._finder = finder
        self._start_box = start_box
        self._people: list[Person] = []  # in order of appearance
        self._numbers = count()
        self._index = -1
        self._searched_index = 0
        self._unsearched: deque[Pixels] = deque(maxlen=LONG_GONE_SEARCH_EVERY - 1)
        self._spare_views: Iterator[Window] = iter(())
        self._sightings: list[Sighting] = []
        self.crowded: set[int] = set()
        """The frames in which a search met more than one face."""

    def see(self, pixels: Pixels) -> list[Sighting]:
        """Faces in the next frame, and in the last few if they have only now been found."""
        self._index += 1
        self._sightings = []
        main = self._main()
        was_in_view = main is not None and main.in_view
        for person in self._in_view():
            self._follow(person, pixels)
        is_in_view = main is not None and main.in_view
        due = self._index - self._searched_index >= self._search_interval(main)
        if due or self._index == 0 or (was_in_view and not is_in_view):
            self._search(pixels)
        else:
            self._unsearched.append(pixels)
        self._let_bystanders_go()
        return self._sightings

    def finish(self) -> list[Sighting]:
        """Faces in the last frames, if no search has looked at them."""
        self._sightings = []
        if self._unsearched:
            self._search(self._unsearched.pop())
        # Albums have grown since each person was last compared.
        for person in list(self._people):
            person.in_view = False
            self._merge_if_known(person, person.album.portraits)
        return self._sightings

    def main_numbers(self) -> set[int]:
        """The numbers under which the main person has been sighted."""
        main = self._main()
        return main.numbers if main else set()

    def _main(self) -> Person | None:
        main = None
        for person in self._people:
            if main is None or (self._start_box is None and person.displaces(main)):
                main = person
        return main

    def _search_interval(self, main: Person | None) -> int:
        if main and main.in_view:
            return SURVEY_EVERY
        is_long_gone = main and self._index - main.last_frame_index > LONG_GONE
        return LONG_GONE_SEARCH_EVERY if is_long_gone else SEARCH_EVERY

    def _in_view(self) -> list[Person]:
        return [person for person in self._people if person.in_view]

    def _step(self, pixels: Pixels, mesh: Mesh, portrait: Portrait) -> tuple[Mesh, Portrait] | None:
        """The same face in a neighbouring frame, unless it has gone or the film cuts to someone else."""
        next_mesh = self._finder.settle(pixels, mesh.window)
        if next_mesh.logit < KEPT_LOGIT:
            return None
        next_portrait = Portrait(pixels, next_mesh.window)
        if next_portrait.differs_abruptly_from(portrait) and next_portrait.likeness(portrait) < ACROSS_A_JOLT:
            return None
        return next_mesh, next_portrait

    def _follow(self, person: Person, pixels: Pixels) -> None:
        step = self._step(pixels, person.mesh, person.portrait)
        check = person.frame_count % CHECK_EVERY == 0
        taken = [other.mesh.window for other in self._people if other.last_frame_index == self._index]
        if (
            step is None
            or any(step[0].window.offset_from(window) < SAME_PLACE / 2 for window in taken)
            or (check and person.album.likeness(step[1]) < STILL_PLAUSIBLE)
        ):
            person.album.add(person.portrait)
            person.in_view = False
            return
        person.mesh, person.portrait = step
        self._record(person, self._index, person.mesh, pixels)
        if check:
            person.album.add(person.portrait)
            self._merge_if_known(person, [person.portrait])

    def _search(self, pixels: Pixels) -> None:
        main = self._main()
        if self._index == 0:
            self._spare_views = cycle(chain.from_iterable(wider_search(pixels)))
        if self._start_box and main is None:
            mesh = self._finder.in_box(pixels, self._start_box)
            meshes = [mesh] if mesh.logit > FOUND_LOGIT else []
        elif self._index == 0:
            meshes = self._finder.all_faces(pixels)
        else:
            # While the main person is missing, look closely where they were, and at one more place in turn.
            closer = [] if main and main.in_view else [next(self._spare_views)]
            if main and not main.in_view:
                closer.append(main.mesh.window.zoomed(3))
            meshes = self._finder.faces(
                pixels, closer, known=[person.mesh.window for person in self._in_view()]
            )
        if len(meshes) + len(self._in_view()) > 1:
            self.crowded.add(self._index)
        for mesh in meshes:
            self._meet(mesh, pixels)
        self._searched_index = self._index
        self._unsearched.clear()

    def _meet(self, mesh: Mesh, pixels: Pixels) -> None:
        portrait = Portrait(pixels, mesh.window)
        person = _recognise([portrait], self._people)
        if person is None:
            if not self._is_worth_following(prominence(mesh.window, pixels), others=len(self._in_view())):
                return
            person = self._enrol(mesh, portrait)
        for other in self._in_view():
            if other is not person:
                other.seen_beside.add(person)
                person.seen_beside.add(other)
        person.mesh, person.portrait, person.in_view = mesh, portrait, True
        person.album.add(portrait)
        for index, earlier in zip(
            range(self._index - 1, person.last_frame_index, -1), reversed(self._unsearched), strict=False
        ):
            if (step := self._step(earlier, mesh, portrait)) is None:
                break
            mesh, portrait = step
            self._record(person, index, mesh, earlier)
        self._record(person, self._index, person.mesh, pixels)

    def _is_worth_following(self, face_prominence: float, others: int) -> bool:
        main = self._main()
        if main is None or not main.in_view:
            return others < MAX_OTHERS_FOLLOWED
        return others <= MAX_OTHERS_FOLLOWED and face_prominence >= MUCH_LARGER * main.prominence

    def _let_bystanders_go(self) -> None:
        main = self._main()
        for person in self._in_view():
            if main and main.in_view and self._people.index(person) > self._people.index(main):
                person.in_view = person.prominence >= MUCH_LARGER * main.prominence

    def _enrol(self, mesh: Mesh, portrait: Portrait) -> Person:
        if len(self._people) >= MAX_PEOPLE:
            main = self._main()
            absent = [person for person in self._people if not person.in_view and person is not main]
            self._forget(min(absent or self._people[-1:], key=lambda person: person.frame_count))
        self._people.append(Person({next(self._numbers)}, mesh, portrait))
        return self._people[-1]

    def _record(self, person: Person, index: int, mesh: Mesh, pixels: Pixels) -> None:
        person.frame_count += 1
        person.last_frame_index = max(index, person.last_frame_index)
        person.summed_prominence += prominence(mesh.window, pixels)
        self._sightings.append(Sighting(min(person.numbers), index, mesh, pixels))

    def _merge_if_known(self, person: Person, portraits: list[Portrait]) -> None:
        earlier = self._people[: self._people.index(person)]
        into = _recognise(portraits, [other for other in earlier if other not in person.seen_beside])
        if into is None:
            return
        into.mesh, into.portrait, into.in_view = person.mesh, person.portrait, person.in_view
        into.numbers |= person.numbers
        into.frame_count += person.frame_count
        into.last_frame_index = person.last_frame_index
        into.summed_prominence += person.summed_prominence
        into.seen_beside |= person.seen_beside
        for other in person.seen_beside:
            other.seen_beside.add(into)
        for portrait in person.album.portraits:
            into.album.add(portrait)
        self._forget(person)

    def _forget(self, person: Person) -> None:
        self._people.remove(person)
        for other in person.seen_beside:
            other.seen_beside.discard(person)


def _recognise(portraits: list[Portrait], people: list[Person]) -> Person | None:
    """Of those who are out of view, the one whom the portraits show."""
    matches = {person: max(map(person.album.match, portraits)) for person in people if not person.in_view}
    best = max(matches, key=matches.__getitem__, default=None)
    return best if best and matches[best] > 0 else None
