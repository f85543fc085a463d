import os
import shutil

from django.db import connection

from annotator.actions.exports import write_export
from annotator.models import Job, Revision
from annotator.reports.release.choices import Choices
from annotator.vision.stills import ensure_stills
from benchmarks.simulated_study import simulated_study
from tests.support import studies as make
from tests.support.labs import Rater, acknowledged, at_work

PARTICIPANTS, VIDEOS, FACES = 10, 100, 1200


class RaterInProcess(Rater):
    """Each has a connection of its own to the database, as a thread of the server has."""

    def __init__(self, work):
        client, path = make.client_for(work.member), f"/api/assignments/{work.pk}/revisions/"
        client.raise_request_exception = False
        super().__init__(lambda body: client.post(path, body, content_type="application/json"))

    def run(self):
        super().run()
        connection.close()


def test_five_raters_save_all_through_a_large_import(facegold, tmp_path):
    clip = make.add_recording(make.make_study(), frames=FACES // VIDEOS).files
    ensure_stills(clip, range(FACES // VIDEOS))
    finished, study = (simulated_study(PARTICIPANTS, VIDEOS, faces) for faces in (FACES, 0))
    study.assignments.all().delete()
    for recording in (*finished.recordings.all(), *study.recordings.all()):
        shutil.copytree(clip.folder, recording.files.folder, copy_function=os.link)
    write_export(finished, tmp_path / "set.zip", Choices(("csv",), pictures=False))
    rated = study.recordings.first()
    raters = [RaterInProcess(make.assign(make.make_member(study, "clinician"), rated)) for _ in range(5)]

    with at_work(raters):
        facegold("import", "set.zip", "--study", study.pk)
    Job.objects.all().delete()  # A server left from an earlier test would pre-label every face.

    assert [rater.refusals for rater in raters] == [[]] * 5
    imported = Revision.objects.filter(assignment__study=study, assignment__kind="landmarks")
    assert imported.count() >= FACES
    saves = Revision.objects.filter(key__in=acknowledged(raters), number__isnull=False)
    assert saves.count() == len(acknowledged(raters))
    first, *_, last = imported.order_by("pk").values_list("pk", flat=True)
    assert saves.filter(pk__range=(first, last)).exists()
