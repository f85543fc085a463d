"""Every route of the site, so that a test of them all takes in a new one by itself."""

from itertools import product

from django.urls import URLResolver, get_resolver, reverse

from annotator.actions.credentials import create_token
from annotator.actions.exports import request_export
from annotator.actions.links import invite
from annotator.actions.recordings import delete_recording
from annotator.actions.releases import freeze_release
from annotator.actions.uploads import Offer, begin_uploads
from annotator.models import Deletion, Export, Tuning, Withdrawal
from tests.support import studies as make
from tests.support.custody import withdraw


def named_routes(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from named_routes(entry)
        else:
            yield entry.name, list(entry.pattern.converters)


def addresses_of(name, parameters, values):
    """A path for each mix of `values`, which must name every parameter."""
    mixes = product(*(values[parameter] for parameter in parameters))
    return [reverse(name, kwargs=dict(zip(parameters, mix, strict=True))) for mix in mixes]


def every_address(values):
    return [
        (name, path) for name, parameters in named_routes() for path in addresses_of(name, parameters, values)
    ]


def add_leftovers(study):
    """An invitation, a withdrawal, a deletion and a model, so that their routes have something to name."""
    admin = make.admin_of(study).user
    invite(study, "Invited", ["clinician"], by=admin)
    create_token(admin, "A script", 30)
    withdraw(make.add_recording(study, participant="Gone", frames=2).participant)
    delete_recording(make.add_recording(study, participant="", frames=2), by=admin)
    tuned = Tuning.objects.create(
        study=study,
        number=1,
        base="slim",
        protocol="hold_out",
        epochs=1,
        is_ready=True,
        held_out=[["", "HC", 1, 1, 2.0, 1.5, 0.5]],
    )
    tuned.folder.mkdir(parents=True)
    tuned.weights_path.write_bytes(b"weights")


def route_values(key_frame):
    """What each parameter of a route can be, in the study of this key frame."""
    recording, study = key_frame.recording, key_frame.recording.study
    admin = make.admin_of(study)
    for name in ("one", "two")[study.releases.count() :]:
        freeze_release(study, name, by=None)
    for release in (None, study.releases.last()):
        request_export(admin, release=release)
    make.run_jobs()

    def ids(rows):
        return list(rows.values_list("pk", flat=True))

    return {
        "study_id": [study.pk],
        "recording_id": [recording.pk],
        "key_frame_id": [key_frame.pk],
        "participant_id": [recording.participant_id],
        "frame_index": [key_frame.frame_index],
        "assignment_id": ids(study.assignments),
        "item_id": ids(study.review_items),
        "member_id": ids(study.members),
        "job_id": ids(study.jobs)[:3],
        "release_id": ids(study.releases),
        "export_id": ids(Export.objects.filter(owner__study=study)),
        "invitation_id": ids(study.invitations),
        "upload_id": [begin_uploads(admin, [Offer("zqfile.mp4", 9, "1")])[0].pk],
        "token_id": ids(admin.user.api_tokens),
        "withdrawal_id": ids(Withdrawal.objects.filter(study=study)),
        "deletion_id": ids(Deletion.objects.filter(study=study)),
        "number": [1],
        "token": ["unknown"],
        "name": ["landmarks-effort", "gold"],
        "extension": ["csv"],
    }
