"""Which gold a study may learn from, when it should, and what it has learned. Light to import."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, Max, OuterRef, QuerySet

from annotator.core.disagreement import can_teach
from annotator.core.sampling import draw
from annotator.core.scheme import POINT_COUNT
from annotator.models import Assignment, Correction, KeyFrame, Learning, PreLabel, Revision, Study
from annotator.reports.engines import study_engine
from annotator.reports.gold import BATCH, Gold, Status, gold_of

FIRST_STEP = 10
GROWTH = 1.25
# More would take longer than seconds, and a model this light gains little from them.
MAX_FACES = 600


class GoldFace(NamedTuple):
    revision_id: int
    participant_id: UUID
    pre_label: PreLabel
    """The engine's own points, whatever the work started from."""
    answer: dict[str, Any]
    scored: set[int]
    """The points that owe nothing to an earlier correction, and so may judge the next."""


def latest_pre_label(study: Study) -> PreLabel | None:
    """Of the study's engine, uncorrected."""
    own = PreLabel.objects.filter(key_frame__recording__study=study, engine=study.engine, correction=0)
    return PreLabel.objects.filter(pk=own.aggregate(last=Max("pk"))["last"]).first()


def current_weights(study: Study) -> str:
    """The hash of the weights with which the study's engine last pre-labelled, or nothing."""
    label = latest_pre_label(study)
    return label.weights_sha256 if label else ""


def submitted_faces(study: Study, weights_sha256: str) -> int:
    """A quick count of the gold that those weights have pre-labelled."""
    pre_labelled = PreLabel.objects.filter(
        key_frame=OuterRef("key_frame"), engine=study.engine, weights_sha256=weights_sha256
    )
    first = study.assignments.filter(round=Assignment.Round.FIRST, submission__isnull=False)
    return first.filter(Exists(pre_labelled)).count()


def next_step(learning: Learning, weights_sha256: str) -> int:
    """The number of submitted faces at which the study learns again."""
    is_same = (learning.engine, learning.weights_sha256) == (learning.study.engine, weights_sha256)
    last = learning.submitted_faces if is_same else 0
    return max(last + FIRST_STEP, round(last * GROWTH))


def learning_is_due(study: Study) -> bool:
    if study.corrections.filter(in_use=True, saw_withdrawn=True, engine=study.engine).exists():
        return True
    weights = current_weights(study)
    return submitted_faces(study, weights) >= next_step(Learning.of(study), weights)


def versions(study_id: UUID) -> QuerySet[Correction]:
    return Correction.objects.filter(study=study_id).defer("regressions", "revisions")


def usable_versions(study_id: UUID, engine: str, weights_sha256: str) -> QuerySet[Correction]:
    """A correction fits the weights that it was learned on, and no others."""
    return versions(study_id).filter(engine=engine, weights_sha256=weights_sha256, saw_withdrawn=False)


def learned_prior(assignment: Assignment) -> Any:
    """The prior that goes with the pre-label which the work starts from, or None."""
    if not (label := assignment.pre_label):
        return None
    usable = usable_versions(assignment.study_id, label.engine, label.weights_sha256)
    made_it = {"number": label.correction} if label.correction else {"in_use": True, "corrects": False}
    return usable.filter(**made_it).values_list("prior", flat=True).first()


def settled_gold(study: Study) -> list[Gold]:
    """Taking the participants in turn, so that the first faces are the most varied."""
    learned_from = study_engine(study).learned_from
    # An engine's points on people whom it was fine-tuned on are better than any that it will give again.
    recordings = study.recordings.exclude(participant=None).exclude(participant__in=learned_from)
    owners = dict(recordings.values_list("pk", "participant__code"))
    answers = study.assignments.exclude(state__in=[Assignment.State.OPEN, Assignment.State.HANDED_ON])
    golds = [
        one
        for one in gold_of(study, answers, Assignment.Kind.LANDMARKS)
        if one.gold and one.status != Status.IN_DISPUTE and one.item.recording_id in owners
    ]
    golds.sort(key=lambda one: draw(study.seed, "learning", str(one.item.key_frame_id)))
    turns: Counter[str] = Counter()

    def turn(one: Gold) -> int:
        turns[owners[one.item.recording_id]] += 1
        return turns[owners[one.item.recording_id]]

    return sorted(golds, key=turn)


def _behind(one: Gold) -> list[int]:
    """The gold's revision, and then those that a reviewer made it from."""
    is_decision = one.gold[0].round == Assignment.Round.ADJUDICATION
    return [given.revision_id for given in (one.gold[0], *(one.answers if is_decision else ()))]


def _was_corrected(work: Assignment) -> bool:
    return bool(work.pre_label and work.pre_label.correction)


def _says_nothing(answer: dict[str, Any], behind: Sequence[Assignment]) -> bool:
    """A start that was accepted as it stood is evidence only if it was an engine's own."""
    shown = [one.start_points for one in behind if _was_corrected(one) or not one.pre_label]
    return bool(answer["points"] in shown or (answer["carried"] and not answer["moved"]))


def _scored(behind: Sequence[Revision]) -> set[int]:
    if not any(_was_corrected(one.assignment) for one in behind):
        return set(range(POINT_COUNT))
    # Shifting the whole face moves every point and pins none.
    return {point for one in behind for point in {*one.answer["moved"]} & {*one.answer["pinned"]}}


def gold_faces(study: Study, weights_sha256: str, golds: Sequence[Gold]) -> Iterator[GoldFace]:
    """Those that can teach a correction of these weights. Answers are read only as they are asked for."""
    for start in range(0, len(golds), BATCH):
        batch = golds[start : start + BATCH]
        frames = KeyFrame.objects.select_related("recording__study").in_bulk(
            [one.item.key_frame_id for one in batch]
        )
        own = PreLabel.objects.filter(
            key_frame__in=frames, engine=study.engine, weights_sha256=weights_sha256, correction=0
        )
        labels = {label.key_frame_id: label for label in own.defer("confidence")}
        revisions = (
            Revision.objects.select_related("assignment__pre_label")
            .defer("assignment__pre_label__points", "assignment__pre_label__confidence")
            .in_bulk([pk for one in batch if one.item.key_frame_id in labels for pk in _behind(one)])
        )
        for frame_id, one in ((one.item.key_frame_id, one) for one in batch):
            # What was deleted between the queries is passed over.
            if frame_id is None or not set(_behind(one)) <= revisions.keys():
                continue
            label, behind = labels[frame_id], [revisions[pk] for pk in _behind(one)]
            label.key_frame, answer = frames[frame_id], behind[0].answer
            participant_id = label.key_frame.recording.participant_id
            works = [each.assignment for each in behind]
            if participant_id and can_teach(answer) and not _says_nothing(answer, works):
                yield GoldFace(behind[0].pk, participant_id, label, answer, _scored(behind))
