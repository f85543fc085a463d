"""Whether an imported answer has a round to fill. Nobody's work is replaced, and none is counted twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from annotator.access.scope import REVIEWS
from annotator.actions.imported_answers import begun_work, free_round
from annotator.actions.importing.targets import Target
from annotator.core.disagreement import Answer
from annotator.models import Assignment, Study


class Held(NamedTuple):
    label: str
    round: str
    answer: Answer | None


class Rounds:
    """`same` tells whether two answers of this kind say the same."""

    def __init__(
        self,
        study: Study,
        kind: Assignment.Kind,
        targets: Iterable[Target],
        same: Callable[[Answer, Answer], bool],
    ) -> None:
        self._kind, self._same = kind, same
        self._held: defaultdict[tuple[Target, int | None], list[Held]] = defaultdict(list)
        stored = {target.recording.pk: target for target in targets if target.recording}
        # An export calls people by their codes, and an earlier import by the names that it was given.
        labels = {
            member.pk: (member.code if member.user.is_active else member.user.name).casefold()
            for member in study.members.select_related("user")
        }
        decisions = Assignment.objects.filter(
            REVIEWS, kind=kind, recording__in=stored, submission__isnull=False
        )
        rows = (begun_work(kind, stored) | decisions.order_by()).values_list(
            "recording", "key_frame__frame_index", "member", "round", "submission__answer"
        )
        for recording, frame, member, round_name, answer in rows:
            self._held[stored[recording], frame].append(Held(labels[member], round_name, answer))

    def claim(self, author: str, target: Target, frame: int | None, answer: Answer) -> str:
        """Why the answer is skipped, or nothing once it has its round."""
        held, label = self._held[target, frame], author.casefold()
        is_rating = self._kind == Assignment.Kind.RATING
        copies = (one for one in held if one.label == label or not is_rating)
        if any(one.answer and self._same(one.answer, answer) for one in copies):
            return "Already in the study."
        round_name = free_round(self._kind, label, [(one.label, one.round) for one in held])
        if round_name:
            held.append(Held(label, round_name, answer))
            return ""
        if any(one.label == label for one in held):
            return f"The study has another answer by {author}, which stays."
        return "Two other people have answered or begun it."
