from django.conf import settings

from annotator.actions.leftovers import forget_leftovers
from annotator.actions.scratch import IN_USE, scratch_folder


def test_a_killed_imports_files_go_and_a_running_ones_stay():
    killed = settings.FILE_UPLOAD_TEMP_DIR / "stopped.scratch"
    killed.mkdir(parents=True)
    (killed / IN_USE).touch()

    with scratch_folder() as running:
        forget_leftovers()

        assert (killed.exists(), running.exists()) == (False, True)
