"""Files that arrive in pieces, and go on where they stopped."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import IO, NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator.actions.leftovers import remove
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.outages import NoRoom
from annotator.core.room import GB, shortfall
from annotator.formats.archives import inner_name
from annotator.models import Import, Job, Member, Study, Upload

KEPT_FOR = timedelta(days=7)
BLOCK_BYTES = 1024**2


class Offer(NamedTuple):
    name: str
    size_bytes: int
    modified: str


def check_takes_files(study: Study) -> None:
    if study.synthetic:
        raise BadInput("The demo holds synthetic clips only. Create a study for your own recordings.")


def _checked(offer: Offer) -> Offer:
    if offer.size_bytes > settings.MAX_UPLOAD_BYTES:
        raise BadInput(f"{offer.name} is larger than the limit of {settings.MAX_UPLOAD_BYTES // GB} GB.")
    try:
        return offer._replace(name=inner_name(offer.name))
    except BadInput as cause:
        raise BadInput(f"A file cannot be sent: {cause}") from None


def begin_uploads(owner: Member, offers: Sequence[Offer]) -> list[Upload]:
    """One for each offer. A file that was offered before gets its earlier upload, with what has arrived."""
    check_takes_files(owner.study)
    offers = [_checked(offer) for offer in offers]
    with transaction.atomic():
        lock_study(owner.study)
        earlier = owner.uploads.filter(name__in=[offer.name for offer in offers])
        known = {Offer(row.name, row.size_bytes, row.modified): row for row in earlier}
        new = {offer: Upload(owner=owner, **offer._asdict()) for offer in offers if offer not in known}
        uploads = known | new
        missing_bytes = sum(offer.size_bytes - uploads[offer].received_bytes for offer in set(offers))
        if missing_bytes and (cause := shortfall(settings.FILE_UPLOAD_TEMP_DIR, missing_bytes)):
            raise NoRoom(f"There is no room for this upload: {cause}")
        Upload.objects.bulk_create(new.values())
    return [uploads[offer] for offer in offers]


def receive_piece(upload: Upload, offset: int, length: int, body: IO[bytes]) -> None:
    """A piece that comes twice, even at once, writes the same bytes to the same place."""
    if offset + length > upload.size_bytes:
        raise BadInput(f"{upload.name} is longer than the {upload.size_bytes} bytes that were announced.")
    upload.path.touch()
    with upload.path.open("r+b") as part:
        part.seek(offset)
        while length and (block := body.read(min(length, BLOCK_BYTES))):
            length -= part.write(block)
        part.flush()
        os.fsync(part.fileno())


def check_arrived(upload: Upload) -> None:
    if upload.received_bytes < upload.size_bytes:
        raise BadInput(
            f"Only {upload.received_bytes} of the {upload.size_bytes} bytes of {upload.name} came."
        )
    upload.path.touch()  # An empty file has no piece.


def end_upload(upload: Upload) -> None:
    upload.path.unlink(missing_ok=True)
    upload.delete()


def forget_abandoned_files() -> None:
    """Patients' videos must not lie about for good in uploads and imports that nobody finished."""
    long_ago = timezone.now() - KEPT_FOR
    # Listed before the rows are read: a file is only ever made after its row.
    stored = [path for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir() if path.suffix in (".part", ".import")]
    for stale in (
        Upload.objects.filter(created_at__lt=long_ago),
        Import.objects.filter(created_at__lt=long_ago).exclude(job__state__in=Job.UNDER_WAY),
    ):
        if stale.exists():
            stale.delete()
    wanted = {str(pk) for model in (Upload, Import) for pk in model.objects.values_list("pk", flat=True)}
    for path in stored:
        if path.stem not in wanted:
            remove(path)
