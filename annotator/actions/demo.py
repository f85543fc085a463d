"""The synthetic study of the first start: warped clips, simulated answers, and open work for each role."""

import tempfile
import uuid
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from django.db import transaction

from annotator.access.scope import ROLE_FOR_KIND
from annotator.actions.answers import save_answer
from annotator.actions.audit import record
from annotator.actions.brows import suggest_for
from annotator.actions.covariates import add_covariate, set_values
from annotator.actions.demo_slips import with_slip
from annotator.actions.jobs import queue_job
from annotator.actions.key_frames import prepare_key_frames
from annotator.actions.motion import analyse_recording
from annotator.actions.people import add_member
from annotator.actions.planning import apply_plan
from annotator.actions.recordings import checksum, ingest_recording, store_original
from annotator.actions.studies import create_study
from annotator.core.file_names import Filing
from annotator.core.intervals import RAISE, Interval, Side
from annotator.core.progress import Progress
from annotator.models import Assignment, AuditEvent, Job, KeyFrame, Plan, Revision, Study, User
from annotator.reports.brow_gold import answer_of
from annotator.reports.planning import Design
from annotator.vision.engines import catalog

if TYPE_CHECKING:
    from numpy.random import Generator

    from annotator.vision.synthetic import DemoClip


class Case(NamedTuple):
    participant: str
    group: str
    task: str
    weak_side: Literal["left", "right"] | None
    weakness: float


CASES = (
    Case("S01", "HC", "BIGSMILE", None, 0),
    Case("S01", "HC", "PA", None, 0),
    Case("S02", "HC", "BROW", None, 0),
    Case("S03", "PS", "BIGSMILE", "left", 0.8),
    Case("S03", "PS", "BROW", "left", 0.8),
    Case("S04", "PS", "SPREAD", "right", 0.55),
    Case("S05", "ALS", "OPEN", None, 0.6),
    Case("S06", "ALS", "KISS", None, 0.35),
)
AGE_AND_SEX = {
    "S01": ("58", "F"),
    "S02": ("71", "M"),
    "S03": ("66", "M"),
    "S04": ("74", "F"),
    "S05": ("52", "F"),
    "S06": ("63", "M"),
}
# The rest is left for the visitor, who completes a pair with each answer.
ANSWERED_SHARE = 0.75
SIMULATED_ERROR_SHARE = 0.006
PAIRS_PER_DISPUTE = 3
# Enough for a person to get into the rhythm of accepting suggestions.
BROW_REPETITIONS = 5
REPETITIONS = 2


@transaction.atomic
def start_demo(owner: User) -> Study | None:
    """None if the demo was made before, even if it has been deleted since."""
    if AuditEvent.objects.filter(action="demo.started").exists():
        return None
    study = create_study("Demo study", engine="mesh", by=owner, synthetic=True)
    study.tasks.exclude(code="BROW").update(repetitions=REPETITIONS)
    for role, count in (("annotator", 2), ("clinician", 2), ("reviewer", 1)):
        for number in range(1, count + 1):
            user = User.objects.create_user(
                f"demo-{role}-{number}", name=f"Demo {role} {number}", is_demo=True
            )
            add_member(study, user, [role], by=owner)
    record(owner, "demo.started", study)
    queue_job(Job.Kind.DEMO, study)
    return study


def _add_clip(study: Study, case: Case, seed: int) -> tuple[uuid.UUID, "DemoClip"]:
    from annotator.vision.synthetic import write_demo_clip

    name = f"{case.participant}_{case.task}_synthetic.mp4"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        repetitions = BROW_REPETITIONS if case.task == "BROW" else REPETITIONS
        clip = write_demo_clip(
            path,
            task=case.task,
            weak_side=case.weak_side,
            weakness=case.weakness,
            seed=seed,
            repetitions=repetitions,
        )
        recording = study.recordings.filter(file_name=name).first()
        if recording is None:
            sha256 = checksum(path)
            store_original(study, path, sha256)
            filing = Filing(participant=case.participant, group=case.group, task=case.task)
            recording = ingest_recording(
                study, sha256, name, filing, progress=lambda _: None, has_key_frames=True
            )
    first_repetition = [(frame, phase) for frame, repetition, phase in clip.key_frames if repetition == 1]
    KeyFrame.objects.bulk_create(
        [
            KeyFrame(recording=recording, frame_index=frame, repetition=1, phase=phase)
            for frame, phase in first_repetition
        ],
        ignore_conflicts=True,
    )
    return recording.pk, clip


def _simulated_raises(case: Case, clip: "DemoClip", random: "Generator") -> dict[str, Any]:
    """The clip's true raises, with each edge a few frames inside, where a person first sees the movement."""
    rests, peaks = ([frame for frame, _, phase in clip.key_frames if phase == p] for p in ("rest", "peak"))
    side: Side = "both" if case.weak_side is None else "left" if case.weak_side == "right" else "right"
    raises = [
        Interval(rest + int(random.integers(1, 5)), 2 * peak - rest - int(random.integers(1, 5)), RAISE, side)
        for rest, peak in zip(rests, peaks, strict=True)
    ]
    return answer_of(raises, len(clip.points))


def _simulated_answer(
    assignment: Assignment, case: Case, clip: "DemoClip", random: "Generator"
) -> dict[str, Any]:
    from annotator.core.crossing import uncrossed
    from annotator.core.geometry import box_diagonal

    if assignment.kind == Assignment.Kind.INTERVALS:
        return _simulated_raises(case, clip, random)
    if assignment.key_frame:
        truth = clip.points[assignment.key_frame.frame_index]
        points = uncrossed(truth + random.normal(0, SIMULATED_ERROR_SHARE * box_diagonal(truth), truth.shape))
        marks: dict[str, list[int]] = {
            "occluded": [],
            "unplaceable": [],
            "pinned": [],
            "moved": list(range(len(truth))),
        }
        return {"points": points.round(2).tolist(), **marks, "carried": False, "unusable": ""}
    scores = {}
    for aspect in assignment.study.scale.aspects:
        affected = (aspect.key == "symmetry") == (case.weak_side is not None)
        severity = 1 + (4 if affected else 2) * case.weakness + random.normal(0, 0.4)
        scores[aspect.key] = min(5, max(1, round(severity)))
    return {"scores": scores, "cannot_rate": {}, "unusable": "", "comment": "Simulated answer"}


def _add_covariates(study: Study) -> None:
    age, sex = (add_covariate(study, name, is_number=name == "Age", by=None) for name in ("Age", "Sex"))
    for person in study.participants.filter(code__in=AGE_AND_SEX):
        set_values(
            person, "", dict(zip((str(age.pk), str(sex.pk)), AGE_AND_SEX[person.code], strict=True)), by=None
        )


def _share_to_answer(work: list[Assignment]) -> list[Assignment]:
    """An annotator is left a whole pre-labelled recording to begin with, as most of their work would be."""
    count = round(ANSWERED_SHARE * len(work))
    pre_labelled = [one.recording_id for one in work[: count + 1] if one.start == Assignment.Start.PRE_LABEL]
    return [one for one in work if one.recording_id not in pre_labelled[-1:]][:count]


def fill_demo(study: Study, progress: Progress) -> None:
    from numpy.random import default_rng

    clips = {}
    for seed, case in enumerate(CASES):
        recording_id, clip = _add_clip(study, case, seed)
        clips[recording_id] = case, clip
        progress(0.8 * len(clips) / len(CASES))
    # Chosen only now: ingest has fetched the mesh, and FAN may have arrived meanwhile.
    study.engine = catalog.best_at_hand().name
    study.save(update_fields=["engine"])
    for recording in study.recordings.all():
        prepare_key_frames(recording, progress=lambda _: None)
        analyse_recording(recording)
    for participant in study.participants.all():
        suggest_for(study, participant.recordings.all())
    members = list(study.members.filter(user__is_demo=True))
    random = default_rng(study.seed)
    with transaction.atomic():
        if Plan.objects.filter(study=study).exists():
            return
        if not study.covariates.exists():
            _add_covariates(study)
        # So that the bias report has pictures to show, and a group without.
        study.participants.filter(code__in=["S01", "S02", "S03", "S04"]).update(consent="pictures")
        people = {kind: [m for m in members if getattr(m, role)] for kind, role in ROLE_FOR_KIND.items()}
        other_tasks = {"intervals": list(study.tasks.exclude(code="BROW"))}
        plan = Plan(double_pct=100, brow_double_pct=100, rating_repeat_pct=0)
        apply_plan(study, Design(plan, people, other_tasks), by=None)
        brow_work = study.assignments.filter(kind=Assignment.Kind.INTERVALS)
        # Both people have done one recording, and the others are open.
        answered = list(brow_work.filter(recording__participant__code="S02"))
        for member in members:
            work = list(member.assignments.exclude(kind=Assignment.Kind.INTERVALS))
            answered += _share_to_answer(work)
        pairs: Counter[str] = Counter()
        for assignment in answered:
            answer = _simulated_answer(assignment, *clips[assignment.recording_id], random)
            if other := Revision.objects.filter(
                assignment__in=study.assignments.filter(assignment.same_item)
            ).first():
                if pairs[assignment.kind] % PAIRS_PER_DISPUTE == 0:
                    answer = with_slip(assignment.kind, answer, other.answer)
                pairs[assignment.kind] += 1
            save_answer(assignment, key=uuid.uuid4(), based_on=0, answer=answer, submit=True, active_s=0)
