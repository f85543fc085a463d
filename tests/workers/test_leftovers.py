import os
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import TemporaryUploadedFile

from annotator.actions.leftovers import forget_leftovers
from annotator.actions.scratch import IN_USE, scratch_folder


def test_a_killed_imports_files_go_and_a_running_ones_stay():
    killed = settings.FILE_UPLOAD_TEMP_DIR / "stopped.scratch"
    killed.mkdir(parents=True)
    (killed / IN_USE).touch()

    with scratch_folder() as running:
        forget_leftovers()

        assert (killed.exists(), running.exists()) == (False, True)


def test_a_forms_file_goes_once_its_request_has_long_been_silent():
    killed, arriving = (TemporaryUploadedFile("ages.csv", "text/csv", 0, None) for _ in range(2))
    with killed, arriving:
        os.utime(killed.temporary_file_path(), (0, 0))

        forget_leftovers()

        assert [Path(one.temporary_file_path()).exists() for one in (killed, arriving)] == [False, True]
