"""Where a participant has left traces: what a withdrawal is about to erase, and who has copies."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils.text import capfirst

from annotator.models import (
    AuditEvent,
    BrowMethod,
    CovariateValue,
    Deletion,
    Export,
    Import,
    Job,
    KeyFrame,
    Participant,
    Recording,
    Release,
    ReleasedRecording,
    Revision,
    Study,
    Upload,
    Withdrawal,
)
from annotator.models.learned import learned_from

COUNTED = {
    "recordings": "Recordings, with their tracks, stills and cached features",
    "deleted": "Recordings that were deleted and could still be brought back",
    "arriving": "Files that are waiting to be read, or could not be",
    "key_frames": "Key frames, with their pre-labels and predictions",
    "answers": "Submitted answers and reviews",
    "saves": "Saved versions, drafts included",
    "covariates": "Values of covariates",
    "exports": "Stored zips",
    "unfinished": "The study’s unfinished uploads and its imports’ files and reports, whoever they show",
}
DOWNLOADS = {
    "own": "A zip for the study’s own use",
    "sharing": "A zip for sharing, as far as their consent allowed",
    "eyebrows": "The eyebrow events of one of their recordings",
    "weights": "The weights of an engine that learned from them",
    "report": "A report or table of the study",
}
ZIPS = ("export.downloaded", "export.written")
OTHER_DOWNLOADS = {
    "brows.downloaded": "eyebrows",
    "tuning.downloaded": "weights",
    "report.downloaded": "report",
}
BROW_DETECTOR = "The eyebrow detector’s refitted weights"


@dataclass
class Traces:
    """A restored database may lack the participant, and hold their files under other identifiers."""

    withdrawal: Withdrawal

    def __post_init__(self) -> None:
        self.study = self.withdrawal.study
        self.participant = self.study.participants.filter(pk=self.withdrawal.participant_id).first()

    @classmethod
    def of(cls, participant: Participant) -> "Traces":
        return cls(Withdrawal(study=participant.study, participant_id=participant.pk))

    def _is_their_file(self, sha256: str, added_at: datetime) -> bool:
        withdrawal = self.withdrawal
        return withdrawal.covers(sha256) and not (
            withdrawal.admits_files and added_at > withdrawal.created_at
        )

    def _theirs(self, rows: QuerySet[Any], identifier: str) -> QuerySet[Any]:
        files = rows.values_list("pk", "sha256", "created_at")
        which = Q(participant=self.withdrawal.participant_id)
        which |= Q(**{f"{identifier}__in": self.withdrawal.recordings})
        return rows.filter(which | Q(pk__in=[pk for pk, *file in files if self._is_their_file(*file)]))

    @cached_property
    def recordings(self) -> list[Recording]:
        return list(self._theirs(self.study.recordings.all(), "pk"))

    @cached_property
    def deletions(self) -> list[Deletion]:
        return list(self._theirs(self.study.deletions.all(), "subject_id"))

    @cached_property
    def recording_ids(self) -> set[str]:
        found = [*(one.pk for one in self.recordings), *(one.subject_id for one in self.deletions)]
        return {*map(str, found), *self.withdrawal.recordings}

    def _names_them(self, text: str) -> bool:
        code = self.participant and re.escape(self.participant.code)
        return bool(code and re.search(rf"(?<![^\W_]){code}(?![^\W_])", text, re.IGNORECASE))

    def _is_filed_as_them(self, job: Job) -> bool:
        code: str = job.details["filing"]["participant"]
        if not code and job.state not in Job.UNDER_WAY:
            return self._names_them(job.details["file_name"])
        return bool(self.participant and code.casefold() == self.participant.code.casefold())

    @cached_property
    def ingests(self) -> list[Job]:
        """With those of a file that has since been filed under someone else, whose details still say them."""
        return [
            job
            for job in self.study.jobs.filter(kind=Job.Kind.INGEST)
            if self._is_filed_as_them(job) or self._is_their_file(job.details["sha256"], job.created_at)
        ]

    @cached_property
    def arriving(self) -> set[str]:
        unread = {job.details["sha256"] for job in self.ingests if job.state != Job.State.DONE}
        return unread - set(self.study.recordings.filter(sha256__in=unread).values_list("sha256", flat=True))

    @property
    def checksums(self) -> set[str]:
        stored: list[Recording | Deletion] = [*self.recordings, *self.deletions]
        return self.arriving | {one.sha256 for one in stored}

    def mentioning_jobs(self) -> list[Job]:
        """Jobs of the whole study. Those of a recording go with it."""
        marks = {str(self.withdrawal.participant_id), *self.recording_ids, *self.checksums}
        marks.update(name for one in self.recordings for name in (one.code, one.file_name))
        return [
            job
            for job in self.study.jobs.filter(recording=None).exclude(kind=Job.Kind.INGEST)
            if self._names_them(job.message) or any(mark in f"{job.details}{job.message}" for mark in marks)
        ]

    @property
    def released(self) -> QuerySet[ReleasedRecording]:
        """Also what was filed under them at the freeze, and under someone else since."""
        which = Q(recording__in=self.recordings) | Q(participant=self.withdrawal.participant_id)
        return ReleasedRecording.objects.filter(which)

    @cached_property
    def releases(self) -> list[Release]:
        return list(self.study.releases.filter(pk__in=self.released.values("release")).defer("tally"))

    @property
    def exports(self) -> QuerySet[Export]:
        return Export.objects.filter(Q(release=None) | Q(release__in=self.releases), owner__study=self.study)

    @property
    def unfinished(self) -> tuple[QuerySet[Upload], QuerySet[Import]]:
        """Nobody can tell whom half a file or a zip shows, so all of them count."""
        return Upload.objects.filter(owner__study=self.study), Import.objects.filter(owner__study=self.study)

    @property
    def learned(self) -> list[QuerySet[Any]]:
        return learned_from(self.withdrawal.participant_id)

    @property
    def _deleted_engines(self) -> list[Deletion]:
        them, deleted = str(self.withdrawal.participant_id), self.study.deletions.filter(kind=Deletion.TUNING)
        return [one for one in deleted if them in one.rows[0]["fields"]["participants"]]

    def model_names(self) -> list[str]:
        names = [
            getattr(one, "title", None) or capfirst(one._meta.verbose_name)
            for rows in self.learned
            for one in rows.order_by("created_at")
        ]
        names += [f"{one.name}, which is deleted" for one in self._deleted_engines]
        fitted_on = BrowMethod.of(self.study).fitted_on
        return names + [BROW_DETECTOR] * bool(self.recording_ids.intersection(fitted_on))

    @property
    def _revisions(self) -> QuerySet[Revision]:
        return Revision.objects.filter(assignment__recording__in=self.recordings)

    def counts(self) -> dict[str, int]:
        return {
            "recordings": len(self.recordings),
            "deleted": len(self.deletions),
            "arriving": len(self.arriving),
            "key_frames": KeyFrame.objects.filter(recording__in=self.recordings).count(),
            "answers": self._revisions.filter(submitted=True).values("assignment").distinct().count(),
            "saves": self._revisions.count(),
            "covariates": CovariateValue.objects.filter(participant=self.withdrawal.participant_id).count(),
            "exports": self.exports.count(),
            "unfinished": sum(rows.count() for rows in self.unfinished),
        }

    def downloads(self) -> list[dict[str, str | None]]:
        """From the log. A zip of the study as it stood counts from their first answer on."""
        zips, whole = Q(action__in=ZIPS), Q(subject=str(self.study.pk))
        which = zips & Q(subject__in=[str(release.pk) for release in self.releases])
        which |= Q(action="brows.downloaded", subject__in=self.recording_ids)
        models = [str(pk) for rows in self.learned for pk in rows.values_list("pk", flat=True)]
        models += [str(one.subject_id) for one in self._deleted_engines]
        which |= Q(action="tuning.downloaded", subject__in=models)
        if first := self._revisions.filter(submitted=True).aggregate(first=Min("created_at"))["first"]:
            which |= zips & whole & Q(at__gte=first)
        if self.participant:
            which |= Q(action="report.downloaded", at__gte=self.participant.created_at)
        events = AuditEvent.objects.filter(
            which, study_id=self.study.pk, action__in=[*ZIPS, *OTHER_DOWNLOADS]
        )
        members = {user: str(pk) for user, pk in self.study.members.values_list("user", "pk")}
        return [
            _download(event, members.get(event.user_id or 0))
            for event in sorted(events, key=lambda one: one.at)
        ]


def _download(event: AuditEvent, member: str | None) -> dict[str, str | None]:
    what = OTHER_DOWNLOADS.get(event.action)
    is_release = not what and event.subject != str(event.study_id)
    return {
        "at": event.at.isoformat(),
        "member": member,
        "release": event.subject if is_release else None,
        "what": what or ("sharing" if event.details.get("sharing") else "own"),
    }


def described_counts(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(label, counts[name]) for name, label in COUNTED.items() if counts.get(name)]


def described_downloads(study: Study, downloads: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each person and thing, with the last time. After a restore some of them may be unknown."""
    people = {str(one.pk): str(one) for one in study.members.select_related("user")}
    people[""] = "Someone at the server’s shell"
    releases = {str(pk): f"Release {name}" for pk, name in study.releases.values_list("pk", "name")}
    releases[""] = "The study as it stood"
    keys = [(one["member"] or "", one["release"] or "", one["what"]) for one in downloads]
    last = {key: one["at"] for key, one in zip(keys, downloads, strict=True)}
    return [
        {
            "who": people.get(member, "A member who is not in this copy of the study"),
            "source": releases.get(release, "A release that is not in this copy of the study"),
            "what": DOWNLOADS[what],
            "times": times,
            "at": datetime.fromisoformat(last[member, release, what]),
        }
        for (member, release, what), times in Counter(keys).items()
    ]
