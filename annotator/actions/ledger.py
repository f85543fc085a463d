"""Withdrawals as files beside the database, so that restoring an older database cannot undo them."""

import json
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError

from annotator.core.errors import BadInput
from annotator.formats.data_folders import LEDGER
from annotator.models import Study, Withdrawal
from annotator.vision.atomic import flush, replacing

FIELDS = (
    *("id", "created_at", "study_id", "member_id", "participant_id"),
    *("recordings", "fingerprints", "erased", "downloads"),
)


def _folder() -> Path:
    return Path(settings.DATA_DIR) / LEDGER


def _path(study_id: object, withdrawal_id: object) -> Path:
    return _folder() / f"{study_id}.{withdrawal_id}.json"


def enter(withdrawal: Withdrawal) -> None:
    """An entry is written once. From then on the withdrawal is carried out, whatever happens."""
    path = _path(withdrawal.study_id, withdrawal.pk)
    if not path.exists():
        _folder().mkdir(exist_ok=True)
        flush(_folder().parent)
        with replacing(path) as partial:
            partial.write_text(json.dumps({name: getattr(withdrawal, name) for name in FIELDS}, default=str))


def _read(path: Path) -> Withdrawal:
    try:
        entry = json.loads(path.read_text())
        fields = {field.attname: field for field in Withdrawal._meta.concrete_fields}
        return Withdrawal(**{name: fields[name].to_python(entry[name]) for name in FIELDS})
    except (ValueError, KeyError, TypeError, ValidationError):
        raise BadInput(f"{path} is damaged. Copy it from a backup that was made after it.") from None


def missing_from_database() -> Iterator[Withdrawal]:
    """Unsaved ones: the server stopped before their transaction ended, or the database is an older one."""
    if not (paths := set(_folder().glob("*.json"))):
        return
    paths -= {_path(*ids) for ids in Withdrawal.objects.values_list("study", "pk")}
    studies = {str(pk) for pk in Study.objects.values_list("pk", flat=True)} if paths else set()
    yield from (_read(path) for path in sorted(paths) if path.name.partition(".")[0] in studies)
