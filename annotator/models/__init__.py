"""Tables and their constraints."""

from annotator.models import bias, corrections, covariates, credentials, tuning, withdrawals  # noqa: F401
from annotator.models.audit import AuditEvent
from annotator.models.brows import BrowMethod, BrowSuggestions, TrackerImport
from annotator.models.imports import Import, Upload
from annotator.models.jobs import AgreementReport, Job
from annotator.models.motion import Motion
from annotator.models.people import Link, Member, User
from annotator.models.recordings import KeyFrame, Participant, PreLabel, Recording
from annotator.models.releases import Export, Release, ReleasedRecording
from annotator.models.review import DisputeRules, Remark, Review, ReviewItem
from annotator.models.studies import Study, Task
from annotator.models.work import Assignment, Plan, Revision

__all__ = [
    "AgreementReport",
    "Assignment",
    "AuditEvent",
    "BrowMethod",
    "BrowSuggestions",
    "DisputeRules",
    "Export",
    "Import",
    "Job",
    "KeyFrame",
    "Link",
    "Member",
    "Motion",
    "Participant",
    "Plan",
    "PreLabel",
    "Recording",
    "Release",
    "ReleasedRecording",
    "Remark",
    "Review",
    "ReviewItem",
    "Revision",
    "Study",
    "Task",
    "TrackerImport",
    "Upload",
    "User",
]
