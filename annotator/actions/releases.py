"""Freezing a release."""

import uuid
from typing import TYPE_CHECKING, Any

from django.db import transaction

from annotator.access.releases import bystander
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.core.splits import SplitRule
from annotator.models import Job, Member, Release, ReleasedRecording, Study
from annotator.models.review import ANSWERING
from annotator.vision.recording_files import RecordingFiles

if TYPE_CHECKING:
    from annotator.reports.release.snapshot import Part

MAX_NAME = 60
MAX_HELD_OUT_PCT = 90


def _check_wish(study: Study, name: str, rule: SplitRule | None) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise BadInput(f"A release needs a name of at most {MAX_NAME} characters on one line.")
    if name.casefold() in (taken.casefold() for taken in study.releases.values_list("name", flat=True)):
        raise BadInput(f"There is already a release named “{name}”.")
    if rule and rule.validation_pct + rule.test_pct > MAX_HELD_OUT_PCT:
        raise BadInput(f"Validation and test can take at most {MAX_HELD_OUT_PCT}% together.")
    if not study.assignments.filter(round__in=ANSWERING, submission__isnull=False).exists():
        raise BadInput(f"“{study}” has no submitted work to release yet.")


@transaction.atomic
def request_release(admin: Member, name: str, rule: SplitRule) -> None:
    lock_study(admin.study)
    _check_wish(admin.study, name, rule)
    _queue_freeze(admin, name=name, split=list(rule))


@transaction.atomic
def request_reissue(admin: Member, blocked: Release, name: str) -> None:
    lock_study(admin.study)
    _check_reissuable(blocked)
    _check_wish(admin.study, name, None)
    _queue_freeze(admin, name=name, reissue_of=str(blocked.pk))


def _check_reissuable(blocked: Release) -> None:
    if not blocked.is_blocked:
        raise BadInput(f"“{blocked}” is not blocked, so it needs no reissue.")
    if reissue := Release.objects.filter(reissue_of=blocked).first():
        raise BadInput(f"“{blocked}” has been reissued as “{reissue}”.")
    if not blocked.recordings.exists():
        raise BadInput(f"“{blocked}” held nobody else, so there is nothing to reissue.")


def _queue_freeze(admin: Member, **wish: Any) -> None:
    study = admin.study
    jobs = study.jobs.filter(kind=Job.Kind.RELEASE)
    if jobs.filter(state__in=Job.UNDER_WAY).exists():
        raise BadInput("A release is being frozen. Wait until it is done.")
    jobs.delete()
    record(admin.user, "release.requested", study)
    queue_job(Job.Kind.RELEASE, study, admin=str(admin.pk), **wish)


def freeze_as_requested(job: Job, progress: Progress) -> None:
    """The release takes the job's identifier, so that a job which runs twice freezes once."""
    study, wish = job.study, job.details
    if study.releases.filter(pk=job.pk).exists():
        return
    admin = study.members.get(pk=wish["admin"])
    if "reissue_of" in wish:
        _reissue(study.releases.get(pk=wish["reissue_of"]), wish["name"], admin, progress, job.pk)
    else:
        rule = SplitRule(*wish["split"])
        freeze_release(study, wish["name"], by=admin, split=rule, progress=progress, release_id=job.pk)


def _reissue(blocked: Release, name: str, by: Member, progress: Progress, release_id: uuid.UUID) -> None:
    """The same revisions, filing and splits as were frozen, less whoever has withdrawn."""
    from annotator.reports.release.card import agreement_to_freeze
    from annotator.reports.release.integrity import answers_checksum
    from annotator.reports.release.snapshot import released_snapshot, with_answers
    from annotator.reports.release.tally import Tally

    study = blocked.study
    withdrawals = study.withdrawals.count()
    _check_reissuable(blocked)
    snapshot = released_snapshot(blocked)
    facts = blocked.facts | {
        "release": name,
        "reissue_of": blocked.name,
        "agreement": agreement_to_freeze(bystander(study)),
    }
    release = Release(id=release_id, study=study, name=name, facts=facts, reissue_of=blocked)
    parts, tally = [], Tally()
    for part, answers in with_answers(snapshot.parts):
        if answers_checksum(answers) != part["answers_sha256"]:
            raise BadInput(f"The answers to {part['recording']} are not as they were frozen.")
        tally.add(part, [answer for answer in answers if answer])
        parts.append(part)
        progress(len(parts) / snapshot.part_count)
    release.tally = tally.to_json()
    _store(release, parts, withdrawals, by)


@transaction.atomic
def _store(release: Release, parts: list["Part"], withdrawals_before: int, by: Member | None) -> None:
    study = release.study
    lock_study(study)
    _check_wish(study, release.name, None)
    if study.withdrawals.count() != withdrawals_before:
        raise BadInput("A participant was withdrawn during the freeze. Freeze the release again.")
    # A mistyped code may have been corrected meanwhile, which leaves no participant behind.
    known = {str(pk) for pk in study.participants.values_list("pk", flat=True)}
    release.save(force_insert=True)
    rows = (
        ReleasedRecording(
            release=release,
            recording_id=part["id"],
            participant_id=part["participant_id"] if part["participant_id"] in known else None,
            split=part["split"],
            part=part,
        )
        for part in parts
    )
    ReleasedRecording.objects.bulk_create(rows, batch_size=100)
    record(by.user if by else None, "release.reissued" if release.reissue_of else "release.frozen", release)


def freeze_release(
    study: Study,
    name: str,
    *,
    by: Member | None,
    split: SplitRule | None = None,
    progress: Progress = lambda _: None,
    release_id: uuid.UUID | None = None,
) -> Release:
    """All submitted work, also what `by` may not see yet. Reading and hashing hold no lock."""
    from annotator.reports.release.card import agreement_to_freeze
    from annotator.reports.release.integrity import answers_checksum
    from annotator.reports.release.live import live_snapshot
    from annotator.reports.release.media import checksums_to_freeze
    from annotator.reports.release.snapshot import with_answers
    from annotator.reports.release.tally import Tally

    _check_wish(study, name, split)
    withdrawals = study.withdrawals.count()
    snapshot = live_snapshot(bystander(study), split)
    facts = snapshot.facts | {
        "release": name,
        "taken_by": by.code if by else None,
        "agreement": agreement_to_freeze(bystander(study)),
    }
    release = Release(
        id=release_id or uuid.uuid4(), study=study, name=name, facts=facts, created_at=snapshot.taken_at
    )
    parts, tally = [], Tally()
    for part, answers in with_answers(snapshot.parts):
        try:
            part["checksums"] = checksums_to_freeze(part, RecordingFiles(study.folder / part["sha256"]))
        except FileNotFoundError as error:
            raise BadInput(f"{error.filename}, a file of {part['recording']}, is missing.") from None
        part["answers_sha256"] = answers_checksum(answers)
        tally.add(part, [answer for answer in answers if answer])
        parts.append(part)
        progress(len(parts) / snapshot.part_count)
    release.tally = tally.to_json()
    _store(release, parts, withdrawals, by)
    release.refresh_from_db()
    return release
