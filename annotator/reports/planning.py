"""What a plan would hand out. The preview and the action both start here, so they cannot differ."""

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper

from annotator.core.dealing import SECOND, Deal, Item, Rules, Slot, Source
from annotator.models import Assignment, KeyFrame, Member, Plan, Recording, Study, Task
from annotator.models.work import STARTED
from annotator.reports.frames import even_frames
from annotator.reports.motion import has_protocol, varied_key_frames

Kind = Assignment.Kind
ALL_RATERS = 10_000


@dataclass
class Design:
    """A plan with its lists by kind of work, which an unsaved Plan cannot hold."""

    plan: Plan
    people: dict[str, list[Member]]
    tasks_left_out: dict[str, list[Task]] = field(default_factory=dict)

    @classmethod
    def saved(cls, plan: Plan) -> "Design":
        people, tasks = (
            {kind: list(getattr(plan, name).all()) for kind, name in names.items()}
            for names in (Plan.PEOPLE, Plan.TASKS_LEFT_OUT)
        )
        return cls(plan, people, tasks)

    def rules(self, kind: str) -> Rules:
        plan, people = self.plan, [member.number for member in self.people.get(kind, [])]
        if kind == Kind.LANDMARKS:
            return Rules(people, None, plan.double_pct, plan.landmark_repeat_pct, plan.calibration_faces)
        if kind == Kind.INTERVALS:
            return Rules(people, None, plan.brow_double_pct)
        raters = plan.raters_per_recording or ALL_RATERS
        return Rules(people, raters, 0, plan.rating_repeat_pct, plan.calibration_recordings)

    def start(self, kind: str, round_name: str) -> str:
        if kind == Kind.LANDMARKS:
            return self.plan.second_start if round_name == SECOND else Assignment.Start.PRE_LABEL
        if kind == Kind.INTERVALS:
            return self.plan.brow_second_start if round_name == SECOND else Assignment.Start.SUGGESTIONS
        return ""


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
        self.deals = {kind: self._deal(kind, afresh) for kind in Kind.values}

    def _even_key_frames(self) -> dict[int, list[int]]:
        count = self.design.plan.even_key_frames if self.design.people.get(Kind.LANDMARKS) else 0
        return {
            number: varied_key_frames(recording, count)
            if recording.face_share
            else even_frames(recording, count)
            for number, recording in self.recordings.items()
            if count
            and not recording.key_frames_chosen
            and recording.face_share != 0
            and not has_protocol(recording)
        }

    def _items(self, kind: str) -> list[Item]:
        if kind != Kind.LANDMARKS:
            left_out = {task.pk for task in self.design.tasks_left_out.get(kind, [])}
            return [
                Item(number)
                for number, recording in self.recordings.items()
                if recording.task_id not in left_out and not (kind == Kind.INTERVALS and recording.is_photo)
            ]
        key_frames = KeyFrame.objects.filter(
            recording__study=self.study, recording__participant__isnull=False, proposed=False
        )
        chosen = [Item(*row) for row in key_frames.values_list("recording__number", "frame_index")]
        return chosen + [
            Item(number, frame) for number, frames in self.new_key_frames.items() for frame in frames
        ]

    def _deal(self, kind: str, afresh: bool) -> Deal:
        rules = self.design.rules(kind)
        rows = (
            self.study.assignments.filter(kind=kind)
            .exclude(round=Assignment.Round.ADJUDICATION)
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
