"""Tables and their constraints."""

from annotator.models.audit import AuditEvent
from annotator.models.bias import BiasReport, Prediction, PredictionSet
from annotator.models.brows import BrowMethod, BrowSuggestions, TrackerImport
from annotator.models.corrections import Correction, Learning
from annotator.models.covariates import Covariate, CovariateValue
from annotator.models.credentials import ApiToken, TwoFactorRule
from annotator.models.imports import Import, Upload
from annotator.models.jobs import AgreementReport, Job
from annotator.models.motion import Motion
from annotator.models.people import Link, Member, User
from annotator.models.recordings import KeyFrame, Participant, PreLabel, Recording
from annotator.models.releases import Export, Release, ReleasedRecording
from annotator.models.review import DisputeRules, Remark, Review, ReviewItem
from annotator.models.studies import Study, Task
from annotator.models.tuning import Tuning
from annotator.models.withdrawals import Deletion, Withdrawal
from annotator.models.work import Assignment, Plan, Revision

__all__ = [
    "AgreementReport",
    "ApiToken",
    "Assignment",
    "AuditEvent",
    "BiasReport",
    "BrowMethod",
    "BrowSuggestions",
    "Correction",
    "Covariate",
    "CovariateValue",
    "Deletion",
    "DisputeRules",
    "Export",
    "Import",
    "Job",
    "KeyFrame",
    "Learning",
    "Link",
    "Member",
    "Motion",
    "Participant",
    "Plan",
    "PreLabel",
    "Prediction",
    "PredictionSet",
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
    "Tuning",
    "TwoFactorRule",
    "Upload",
    "User",
    "Withdrawal",
]
