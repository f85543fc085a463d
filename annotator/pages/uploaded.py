"""A file that comes with a form, for as long as it takes to read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django import forms
from django.core.files.move import file_move_safe
from django.http import HttpRequest

from annotator.actions.scratch import scratch_folder
from annotator.core.errors import BadInput
from annotator.pages.forms import cleaned


class FileForm(forms.Form):
    file = forms.FileField(max_length=200)


@contextmanager
def uploaded_file(request: HttpRequest) -> Iterator[Path]:
    """Readers go by a file's name and put it in their messages, so the upload gets its own name back."""
    upload = cleaned(FileForm(files=request.FILES))["file"]
    with scratch_folder() as folder:
        path = folder / "upload" / upload.name
        path.parent.mkdir()
        file_move_safe(upload.temporary_file_path(), path)
        try:
            yield path
        except BadInput as error:
            raise BadInput(str(error).replace(str(path.with_name("_"))[:-1], "")) from None
