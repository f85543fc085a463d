"""Choosing how a study's eyebrow suggestions are made, and refitting the weights on its own gold."""

from collections import defaultdict
from uuid import UUID

from django.db import transaction

from annotator.actions.audit import record
from annotator.actions.brows import features_of, queue_all_suggestions
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import BrowMethod, Job, Member, Study, User
from annotator.reports.brow_gold import gold_events


def _locked_setting(study: Study) -> BrowMethod:
    lock_study(study)
    return BrowMethod.of(study)


@transaction.atomic
def choose_method(study: Study, method: str, *, by: User) -> None:
    setting = _locked_setting(study)
    setting.method = method
    setting.save()
    record(by, "brows.method_chosen", study, method=method)
    queue_all_suggestions(study)


@transaction.atomic
def request_refit(admin: Member) -> None:
    admin.study.jobs.filter(kind=Job.Kind.BROW_REFIT).exclude(state__in=Job.UNDER_WAY).delete()
    record(admin.user, "brows.refit_requested", admin.study)
    queue_job(Job.Kind.BROW_REFIT, admin.study, admin=str(admin.pk))


def propose_weights(admin: Member, progress: Progress) -> None:
    """It starts from the built-in weights: adopted ones have seen the participants who are to be held out."""
    from annotator.core.brows.refit import Labelled, refit

    participants: defaultdict[UUID, list[Labelled]] = defaultdict(list)
    watched, used = [one for one in gold_events(admin) if one.watched], []
    for done, (recording, intervals, *_) in enumerate(watched, 1):
        if (features := features_of(recording)) is not None:
            participants[recording.participant_id or recording.pk].append(Labelled(features, intervals))
            used.append(str(recording.pk))
        progress(0.3 * done / len(watched))
    proposal = refit(list(participants.values())).as_json() | {"recordings": used}
    with transaction.atomic():
        setting = _locked_setting(admin.study)
        if admin.study.recordings.filter(pk__in=used).count() < len(used):
            raise BadInput("A participant was withdrawn during the refit. Refit again.")
        setting.proposal = proposal
        setting.save()


@transaction.atomic
def adopt_proposal(study: Study, *, by: User) -> None:
    setting = _locked_setting(study)
    if not (proposal := setting.proposal):
        raise BadInput("Those weights have been adopted or discarded meanwhile.")
    setting.method, setting.proposal, setting.saw_withdrawn = "fitted", None, False
    setting.weights, setting.fitted_on = proposal["weights"], proposal["recordings"]
    setting.save()
    record(by, "brows.weights_adopted", study, before=proposal["before"], after=proposal["after"])
    queue_all_suggestions(study)


@transaction.atomic
def discard_proposal(study: Study, *, by: User) -> None:
    lock_study(study)
    BrowMethod.objects.filter(study=study).update(proposal=None)
    record(by, "brows.weights_discarded", study)


@transaction.atomic
def restore_built_in_weights(study: Study, *, by: User) -> None:
    setting = _locked_setting(study)
    setting.weights, setting.fitted_on, setting.saw_withdrawn = None, [], False
    setting.save()
    record(by, "brows.weights_restored", study)
    queue_all_suggestions(study)
