from datetime import timedelta

from django.utils import timezone

from annotator.actions.uploads import forget_abandoned_files
from annotator.models import Upload
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.uploads import offer, post, put_piece


def test_an_upload_goes_on_where_it_stopped(study, tmp_path):
    content, admin = (
        write_numbered_clip(tmp_path / "a.mp4", 5).read_bytes(),
        make.client_for(make.admin_of(study)),
    )
    [upload] = offer(admin, study, "a.mp4", len(content)).json()
    add = f"/api/studies/{study.pk}/recordings/", {"upload": upload["id"]}
    put_piece(admin, upload["id"], content[:500])

    assert "Only 500 of the" in post(admin, *add).json()["detail"]
    assert offer(admin, study, "a.mp4", len(content)).json() == [upload | {"received_bytes": 500}]
    assert offer(admin, study, "a.mp4", len(content), modified="later").json()[0]["received_bytes"] == 0
    assert put_piece(admin, upload["id"], content[600:], 600).status_code == 409
    assert put_piece(admin, upload["id"], content, 500).status_code == 400
    put_piece(admin, upload["id"], content[400:], 400)
    post(admin, *add)
    make.run_jobs()

    assert study.recordings.get().files.original.read_bytes() == content


def test_a_name_that_leaves_its_folder_and_a_file_past_the_limit_are_refused_at_once(study, settings):
    admin = make.client_for(make.admin_of(study))

    assert "leads out" in offer(admin, study, "a/../../b.mp4", 1).json()["detail"]
    assert "the limit" in offer(admin, study, "a.mp4", settings.MAX_UPLOAD_BYTES + 1).json()["detail"]


def test_an_abandoned_upload_is_deleted_after_a_week(study):
    admin = make.client_for(make.admin_of(study))
    for name in ("old", "new"):
        put_piece(admin, offer(admin, study, name, 9).json()[0]["id"], b"abc")
    paths = [upload.path for upload in Upload.objects.order_by("-name")]
    Upload.objects.filter(name="old").update(created_at=timezone.now() - timedelta(days=8))

    forget_abandoned_files()

    assert [path.exists() for path in paths] == [False, True]
