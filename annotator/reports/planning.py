"""What a plan would hand out. The preview and the action both start here, so they cannot differ."""

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet

from annotator.core.dealing import (
    FIRST,
    ROUNDS,
    SECOND,
    Deal,
    Frames,
    Item,
    Rules,
    Slot,
    Source,
    Work,
    frames_of,
    work_of,
)
from annotator.models import Assignment, KeyFrame, Member, Plan, Recording, Study, Task
from annotator.models.work import STARTED
from annotator.reports.frames import even_frames
from annotator.reports.motion import has_protocol, varied_key_frames

Kind = Assignment.Kind
ALL_RATERS = 10_000
SLOT = ("member__number", "recording__number", "key_frame__frame_index", "round")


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


def _work_in(rows: QuerySet[Assignment]) -> Work:
    return work_of((person, (number, frame), name) for person, number, frame, name in rows.values_list(*SLOT))


class Proposal:
    """With `afresh`, work that nobody has opened is dealt again; otherwise only new work is added."""

    def __init__(self, study: Study, design: Design, *, afresh: bool) -> None:
        self.study, self.design, self.afresh = study, design, afresh
        self.filed = study.recordings.exclude(participant=None)
        filing = ("participant__code", "participant__group", "task__code")
        rows = list(self.filed.values_list("number", "is_photo", *filing))
        self.sources = {number: Source(who, group, task or "") for number, _, who, group, task in rows}
        self._photos = {row[0] for row in rows if row[1]}
        self._members = set(study.members.values_list("pk", flat=True))
        self.new_key_frames = self._even_key_frames()
        self.deals = {kind: self._deal(kind) for kind in Kind.values}

    def _even_key_frames(self) -> dict[Recording, list[int]]:
        count = self.design.plan.even_key_frames if self.design.people.get(Kind.LANDMARKS) else 0
        unchosen = self.filed.filter(key_frames_chosen=False).exclude(face_share=0).select_related("task")
        return {
            recording: (varied_key_frames if recording.face_share else even_frames)(recording, count)
            for recording in (unchosen if count else ())
            if not has_protocol(recording)
        }

    def _items(self, kind: str) -> Frames:
        if kind != Kind.LANDMARKS:
            left_out = {task.code for task in self.design.tasks_left_out.get(kind, [])}
            return {
                number: {None}
                for number, source in self.sources.items()
                if source.task not in left_out and not (kind == Kind.INTERVALS and number in self._photos)
            }
        key_frames = KeyFrame.objects.filter(
            recording__study=self.study, recording__participant__isnull=False, proposed=False
        )
        faces = frames_of(key_frames.order_by().values_list("recording__number", "frame_index"))
        for recording, frames in self.new_key_frames.items():
            faces[recording.number].update(frames)
        return faces

    def _counted(self, kind: str) -> QuerySet[Assignment]:
        """Of every study. Each use narrows it once, or SQLite would take the broader of two indexes."""
        rows = Assignment.objects.filter(kind=kind).order_by()
        return rows.filter(STARTED) if self.afresh else rows

    def _given_up(self, kind: str) -> Q:
        outsiders = self._members - {one.pk for one in self.design.people.get(kind, [])}
        return Q(study=self.study, state=Assignment.State.HANDED_ON) | Q(
            submission=None, member__in=outsiders
        )

    def _held(self, kind: str, items: Frames) -> Work:
        held = self._counted(kind).filter(~self._given_up(kind))
        if kind != Kind.LANDMARKS:
            return _work_in(held.filter(study=self.study, round__in=ROUNDS))
        # Most first rounds take a whole recording, and counting those is far quicker than reading them.
        firsts = held.filter(round=FIRST)
        shares = firsts.filter(study=self.study).values_list("recording__number", "member__number")
        counts = list(shares.annotate(count=Count("*")))
        whole = {number: who for number, who, count in counts if count == len(items.get(number, ()))}
        shared = self.study.recordings.filter(number__in={row[0] for row in counts} - whole.keys())
        work = _work_in(held.filter(study=self.study, round__in=set(ROUNDS) - {FIRST}))
        work |= _work_in(firsts.filter(recording__in=shared))
        for number, person in whole.items():
            work[person, FIRST][number] = set(items[number])
        return work

    def _deal(self, kind: str) -> Deal:
        items = self._items(kind)
        given_up = _work_in(self._counted(kind).filter(self._given_up(kind), round__in=ROUNDS))
        return Deal(
            self.study.seed, self.design.rules(kind), items, self.sources, self._held(kind, items), given_up
        )

    def given(self, kind: str) -> dict[Slot, Given]:
        held = self._counted(kind).filter(~self._given_up(kind), study=self.study, round__in=ROUNDS)
        rows = held.values_list(*SLOT, "pk", "position", ExpressionWrapper(STARTED, BooleanField()))
        return {
            Slot(person, Item(number, frame), name): Given(*own) for person, number, frame, name, *own in rows
        }
