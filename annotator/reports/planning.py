"""What a plan would hand out. The preview and the action both start here, so they cannot differ."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper

from annotator.core.dealing import Deal, Item, Rules, Slot, Source
from annotator.models import Assignment, KeyFrame, Member, Plan, Recording, Study, Task
from annotator.models.work import STARTED
from annotator.reports.frames import even_frames

Kind = Assignment.Kind
ALL_RATERS = 10_000


@dataclass
class Design:
    """A plan with its lists, which an unsaved Plan cannot hold."""

    plan: Plan
    annotators: list[Member]
    clinicians: list[Member]
    unrated_tasks: list[Task]

    @classmethod
    def saved(cls, plan: Plan) -> "Design":
        return cls(
            plan, list(plan.annotators.all()), list(plan.clinicians.all()), list(plan.unrated_tasks.all())
        )

    def rules(self, kind: str) -> Rules:
        plan = self.plan
        if kind == Kind.LANDMARKS:
            return Rules(
                people=[member.number for member in self.annotators],
                double_pct=plan.double_pct,
                repeat_pct=plan.landmark_repeat_pct,
                calibration_size=plan.calibration_faces,
            )
        return Rules(
            people=[member.number for member in self.clinicians],
            first_round_size=plan.raters_per_recording or ALL_RATERS,
            repeat_pct=plan.rating_repeat_pct,
            calibration_size=plan.calibration_recordings,
        )


class Given(NamedTuple):
    """An assignment that exists."""

    id: UUID
    position: int
    started: bool


class Proposal:
    """With `afresh`, work that nobody has opened is dealt again; otherwise only new work is added."""

    def __init__(self, study: Study, design: Design, *, afresh: bool) -> None:
        self.study, self.design = study, design
        filed = study.recordings.exclude(participant=None).select_related("participant", "task")
        self.recordings = {recording.number: recording for recording in filed}
        self.sources = {number: _source(recording) for number, recording in self.recordings.items()}
        self.new_key_frames = self._even_key_frames()
        self.given: dict[str, dict[Slot, Given]] = {}
        self.deals = {kind: self._deal(kind, afresh) for kind in (Kind.LANDMARKS.value, Kind.RATING.value)}

    def _even_key_frames(self) -> dict[int, list[int]]:
        count = self.design.plan.even_key_frames if self.design.annotators else 0
        return {
            number: even_frames(recording, count)
            for number, recording in self.recordings.items()
            if count and not recording.key_frames_chosen and recording.face_share != 0
        }

    def _items(self, kind: str) -> list[Item]:
        if kind == Kind.RATING:
            unrated = {task.pk for task in self.design.unrated_tasks}
            return [Item(number) for number, r in self.recordings.items() if r.task_id not in unrated]
        key_frames = KeyFrame.objects.filter(
            recording__study=self.study, recording__participant__isnull=False
        )
        chosen = [Item(*row) for row in key_frames.values_list("recording__number", "frame_index")]
        return chosen + [
            Item(number, frame) for number, frames in self.new_key_frames.items() for frame in frames
        ]

    def _deal(self, kind: str, afresh: bool) -> Deal:
        rules = self.design.rules(kind)
        rows = (
            self.study.assignments.filter(kind=kind)
            .annotate(started=ExpressionWrapper(STARTED, BooleanField()))
            .values_list(
                *("member__number", "recording__number", "key_frame__frame_index", "round"),
                *("pk", "position", "started", "state", "submission"),
            )
        )
        given, given_up = self.given.setdefault(kind, {}), []
        for person, recording, frame_index, round_name, pk, position, started, state, submission in rows:
            slot = Slot(person, Item(recording, frame_index), round_name)
            if afresh and not started:
                continue
            if state == Assignment.State.HANDED_ON or (person not in rules.people and submission is None):
                given_up.append(slot)
            else:
                given[slot] = Given(pk, position, started)
        return Deal(self.study.seed, rules, self._items(kind), self.sources, list(given), given_up)


def _source(recording: Recording) -> Source:
    participant, task = recording.participant, recording.task
    return Source(
        str(recording.participant_id), participant.group if participant else "", task.code if task else ""
    )
