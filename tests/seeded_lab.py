"""python -m tests.seeded_lab: fill an empty data folder, and print who is who in it as JSON."""

import json

import django

django.setup()

from django.conf import settings  # noqa: E402

from annotator.actions.filing import change_participant  # noqa: E402
from annotator.actions.releases import freeze_release  # noqa: E402
from annotator.management.database import migrate  # noqa: E402
from annotator.models import Job, Revision  # noqa: E402
from tests.support import studies as make  # noqa: E402
from tests.support.review import answer_item, events, face  # noqa: E402

settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def session_of(member):
    return make.client_for(member).cookies[settings.SESSION_COOKIE_NAME].value


migrate()
study = make.make_study("Étude “one”")
people = [make.make_member(study, "annotator", "clinician") for _ in range(2)]
recordings = [make.add_recording(study, participant=code) for code in ("P01", "P02", "P03")]
for recording in recordings:
    change_participant(recording.participant, group="HC", consent="video", by=None)
    frame = make.add_key_frame(recording, 3)
    # PostgreSQL has no negative zero in JSON, and SQLite keeps it.
    on_the_edge = make.landmark_answer([[-0.0, 1e-7], *make.face_points(recording)[1:]])
    answer_item(people, frame, [on_the_edge, face(frame, 2)])
    ratings = [make.rating_answer(comment="tab\t, \\N, '%s' and é\n😀"), make.rating_answer((2, 2, 3, 5, 5))]
    answer_item(people, recording, ratings)
    answer_item(people, recording, [events((2, 5))])
release = freeze_release(study, "v1", by=None)
raters = [make.assign(make.make_member(study, "clinician"), recordings[0]) for _ in range(3)]
# The highest number that was given out then belongs to no row.
Revision.objects.create(assignment=raters[0], key=study.pk, answer={}).delete()
Job.objects.all().delete()
facts = {
    "study": str(study.pk),
    "release": str(release.pk),
    "admin": session_of(make.admin_of(study)),
    "raters": {str(work.pk): session_of(work.member) for work in raters},
    "folders": [recording.files.folder.relative_to(settings.DATA_DIR).as_posix() for recording in recordings],
}
print(json.dumps(facts))
