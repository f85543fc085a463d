"""Learning from corrections: fitting versions, adopting them and going back."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.actions.audit import record
from annotator.actions.corrected_starts import level_picture_of
from annotator.actions.jobs import hurry, queue_job
from annotator.actions.locks import lock_study
from annotator.core.disagreement import placed_points
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.core.scheme import POINT_COUNT
from annotator.models import Correction, Job, Learning, Study, User
from annotator.reports import corrections
from annotator.reports.corrections import MAX_FACES, GoldFace

if TYPE_CHECKING:
    from annotator.vision.learning import Lesson, Outcome


def queue_learning(study: Study) -> None:
    """It takes seconds, and helps most at the start, when hours of pre-labelling may be waiting."""
    jobs = study.jobs.filter(kind=Job.Kind.LEARN)
    jobs.exclude(state__in=Job.UNDER_WAY).delete()
    queue_job(Job.Kind.LEARN, study)
    hurry(jobs)


def queue_learning_if_due(study: Study) -> None:
    if corrections.learning_is_due(study):
        queue_learning(study)


@transaction.atomic
def request_learning(study: Study, *, by: User) -> None:
    record(by, "learning.requested", study)
    queue_learning(study)


def _lesson(offered: Sequence[GoldFace], earlier: Sequence[GoldFace], progress: Progress) -> "Lesson":
    import numpy as np

    from annotator.vision.corrections import Examples
    from annotator.vision.learning import Lesson

    faces = list({face.revision_id: face for face in (*offered, *earlier)}.values())
    rows = []
    for face in faces:
        label = face.pre_label
        rows.append((level_picture_of(label), np.array(label.points), placed_points(face.answer)))
        progress(0.3 * len(rows) / len(faces))
    numbers = {pk: number for number, pk in enumerate(dict.fromkeys(face.participant_id for face in faces))}
    return Lesson(
        Examples.of(rows),
        np.array([numbers[face.participant_id] for face in faces]),
        np.array([[point in face.scored for point in range(POINT_COUNT)] for face in faces]),
        np.arange(len(faces)) < len(offered),
        np.isin([face.revision_id for face in faces], [face.revision_id for face in earlier]),
    )


def _improves_on(outcome: "Outcome", version: Correction | None) -> bool:
    if outcome.corrector:
        figure = outcome.figures["error_pct"]
    elif outcome.prior and not (version and version.corrects):
        figure = outcome.figures["drags"]
    else:
        return False
    is_like_for_like = version is not None and version.corrects == bool(outcome.corrector)
    return not is_like_for_like or figure["after"] < figure["earlier"]


def _put_in_use(study: Study, version: Correction | None) -> None:
    study.corrections.filter(engine=study.engine, in_use=True).update(in_use=False)
    if version:
        study.corrections.filter(pk=version.pk).update(in_use=True)


def _add_version(learning: Learning, outcome: "Outcome", faces: Sequence[GoldFace]) -> Correction:
    versions = learning.study.corrections
    version = versions.create(
        number=(versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        engine=learning.engine,
        weights_sha256=learning.weights_sha256,
        revisions=[face.revision_id for face in faces],
        corrects=outcome.corrector is not None,
        regressions=outcome.corrector.to_bytes() if outcome.corrector else b"",
        prior=outcome.prior,
        figures=outcome.figures,
    )
    version.participants.set(
        learning.study.participants.filter(pk__in={face.participant_id for face in faces})
    )
    record(None, "learning.version_made", version, number=version.number)
    return version


def _begin(study: Study) -> Learning:
    """Noted first, so that a try which fails is not repeated after every submission."""
    lock_study(study)
    learning = Learning.of(study)
    began_with = study.engine, corrections.current_weights(study)
    if began_with != (learning.engine, learning.weights_sha256):
        learning.figures = learning.tried_at = None
    learning.engine, learning.weights_sha256 = began_with
    learning.submitted_faces = corrections.submitted_faces(study, learning.weights_sha256)
    learning.save()
    study.corrections.filter(saw_withdrawn=True).update(regressions=b"", prior=None)
    return learning


def _standing(study: Study) -> object:
    """What an admin, a withdrawal or another worker can change while a version is being fitted."""
    versions = list(study.corrections.values_list("pk", "in_use", "saw_withdrawn"))
    return study.engine, Learning.of(study).adopts, versions


def _are_still_theirs(study: Study, faces: Sequence[GoldFace]) -> bool:
    """False once one of their recordings has been erased, or filed under someone else."""
    owners = dict(study.recordings.values_list("pk", "participant"))
    return all(owners.get(face.pre_label.key_frame.recording_id) == face.participant_id for face in faces)


def run_learning_job(job: Job, progress: Progress) -> None:
    from annotator.vision.learning import learn

    study = job.study
    with transaction.atomic():
        learning = _begin(study)
        standing, weights = _standing(study), learning.weights_sha256
    own = study.corrections.filter(engine=study.engine, weights_sha256=weights).defer("regressions")
    lapsed = own.filter(in_use=True, saw_withdrawn=True).first()
    # While versions wait for an admin, a new one has to beat the newest, or each try would add another.
    rivals = own.filter(in_use=True) if learning.adopts else own
    rival = None if lapsed else rivals.filter(saw_withdrawn=False).first()
    golds = corrections.settled_gold(study)

    def faces_of(version: Correction | None) -> list[GoldFace]:
        taught = set(version.revisions) if version else set()
        chosen = [one for one in golds if one.gold[0].revision_id in taught]
        return list(corrections.gold_faces(study, weights, chosen))

    # A version that an admin went back to is made again without the withdrawn person, and with nothing new.
    if lapsed and not learning.adopts:
        offered = faces_of(lapsed)
    else:
        offered = list(islice(corrections.gold_faces(study, weights, golds), MAX_FACES))
    outcome = None
    if offered:
        lesson = _lesson(offered, faces_of(rival), progress)
        outcome = learn(lesson, lambda share: progress(0.3 + 0.7 * share))

    with transaction.atomic():
        lock_study(study)
        if _standing(study) != standing or not _are_still_theirs(study, offered):
            queue_learning(study)
            return
        learning.figures, learning.tried_at = outcome.figures if outcome else None, timezone.now()
        learning.save(update_fields=["figures", "tried_at"])
        version = (
            _add_version(learning, outcome, offered) if outcome and _improves_on(outcome, rival) else None
        )
        study.corrections.filter(engine=study.engine, saw_withdrawn=True).update(in_use=False)
        if version and (learning.adopts or lapsed):
            _put_in_use(study, version)


def _set_adopting(study: Study, adopts: bool) -> None:
    Learning.objects.update_or_create(study=study, defaults={"adopts": adopts})


@transaction.atomic
def use_version(study: Study, number: int, *, by: User) -> None:
    """0 is the engine without a correction. The choice stands until an admin changes it."""
    lock_study(study)
    usable = corrections.usable_versions(study.pk, study.engine, corrections.current_weights(study))
    version = usable.filter(number=number).first()
    if number and not version:
        raise BadInput(
            f"Version {number} cannot be used. It belongs to other weights than the study’s engine has now, "
            "or learned from someone who has withdrawn."
        )
    _put_in_use(study, version)
    _set_adopting(study, False)
    record(by, "learning.version_chosen", study, number=number)


@transaction.atomic
def resume_adopting(study: Study, *, by: User) -> None:
    lock_study(study)
    usable = corrections.usable_versions(study.pk, study.engine, corrections.current_weights(study))
    _put_in_use(study, usable.first())
    _set_adopting(study, True)
    record(by, "learning.resumed", study)
