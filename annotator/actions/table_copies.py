"""Copying every table between SQLite and PostgreSQL, and proving that the copy is the same."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import AutoField, Field, JSONField, Model, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats.data_folders import DATABASE

ROWS_AT_ONCE = 500
Row = tuple[Any, ...]


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """The alias under which Django reaches this SQLite file, which must be a scratch copy."""
    alias = "scratch"
    options = {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    connections[alias] = DatabaseWrapper(
        connections.configure_settings({"default": database})["default"], alias
    )
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias]


def is_behind(alias: str, what: str = "This database") -> bool:
    """Whether it has migrations to come. One that is ahead of this program is refused."""
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if any(app in loader.migrated_apps for app, _ in unknown):
        raise BadInput(f"{what} comes from a newer facegold. Install that version to use it.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def migrate_scratch(folder: Path) -> Path:
    """Make or upgrade the embedded database in a scratch folder.

    In a process of its own, because some libraries' migrations write to the default database whatever
    they are told.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DATABASE_")}
    environment["FACEGOLD_DATA"] = str(folder)
    command = [sys.executable, "-P", "-m", "django", "migrate", "--skip-checks", "--settings=webapp.settings"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise BadInput(f"The tables could not be set up in {folder}: {cause}")
    return folder / DATABASE


def _models() -> list[type[Model]]:
    own = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return [*own, MigrationRecorder.Migration]


def _fields(model: type[Model]) -> list[Field[Any, Any]]:
    """The primary key first."""
    return sorted(model._meta.local_concrete_fields, key=lambda field: not field.primary_key)


def _rows(model: type[Model], alias: str) -> QuerySet[Any, Row]:
    # JSON travels as text, which is quicker and keeps its null apart from the database's.
    columns = [Cast(f.name, TextField()) if isinstance(f, JSONField) else f.attname for f in _fields(model)]
    return model._base_manager.using(alias).order_by("pk").values_list(*columns)


def _batches(model: type[Model], alias: str) -> Iterator[list[Row]]:
    rows = _rows(model, alias).iterator(ROWS_AT_ONCE)
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        yield batch


def _insert(model: type[Model], rows: list[Row], alias: str) -> None:
    """Not through save or bulk_create, which would stamp the time of the copy on some rows."""
    connection, fields = connections[alias], _fields(model)
    quote = connection.ops.quote_name
    values = [
        value if isinstance(field, JSONField) else field.get_db_prep_save(value, connection)
        for row in rows
        for field, value in zip(fields, row, strict=True)
    ]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES {places}", values)
    except (DataError, IntegrityError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"A row of {model._meta.db_table} cannot be copied: {cause}") from error


def _compare(model: type[Model], rows: list[Row], alias: str) -> None:
    copies = {row[0]: row for row in _rows(model, alias).filter(pk__in=[row[0] for row in rows])}
    fields = _fields(model)
    for row in rows:
        if (copy := copies.get(row[0])) == row:
            continue
        for field, value, copied in zip(fields, row, copy or [None] * len(row), strict=True):
            is_json = isinstance(field, JSONField) and None not in (value, copied)
            if value != copied and not (is_json and json.loads(value) == json.loads(str(copied))):
                table = model._meta.db_table
                raise BadInput(f"The copy differs: {field.column} in row {row[0]} of {table}.")


def _last_number(model: type[Model], alias: str) -> int:
    """The highest that was ever given out. Releases and the audit log name rows that have since gone."""
    table, connection = model._meta.db_table, connections[alias]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, [table, model._meta.pk.column])
        return cursor.fetchone()[0] or 0


def _copy_numbering(model: type[Model], source: str, target: str) -> None:
    table, connection, last = model._meta.db_table, connections[target], _last_number(model, source)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        elif last:
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [table, model._meta.pk.column, last])
    if _last_number(model, target) != last:
        raise BadInput(f"The copy differs: the next number of {table}.")


@contextmanager
def _emptied(alias: str, tables: list[str]) -> Iterator[None]:
    connection = connections[alias]
    # The audit log's triggers refuse this. An SQLite target is new, and has no row to trigger them.
    guarded = list(map(connection.ops.quote_name, tables)) if connection.vendor == "postgresql" else []
    with transaction.atomic(alias), connection.cursor() as cursor:
        for table in guarded:
            cursor.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER")
        for statement in connection.ops.sql_flush(no_style(), tables, reset_sequences=True):
            cursor.execute(statement)
        yield
        connection.check_constraints()
        for table in guarded:
            cursor.execute(f"ALTER TABLE {table} ENABLE TRIGGER USER")


def copy_tables(source: str, target: str, progress: Progress) -> dict[str, int]:
    """Replace the target's rows, all or none, reading each back to compare it. Gives each table's count.

    Both databases must be fully migrated, and the source must show one moment throughout.
    """
    models = _models()
    counts = {model._meta.db_table: _rows(model, source).count() for model in models}
    embedded = connections[source if connections[source].vendor == "sqlite" else target]
    if unknown := set(embedded.introspection.table_names()) - counts.keys():
        raise BadInput(f"The table {min(unknown)} is not one of facegold’s, and would be left behind.")
    done = 0
    with _emptied(target, list(counts)):
        for model in models:
            for rows in _batches(model, source):
                _insert(model, rows, target)
                _compare(model, rows, target)
                progress((done := done + len(rows)) / sum(counts.values()))
            if _rows(model, target).count() != counts[model._meta.db_table]:
                raise BadInput(f"The copy differs: the number of rows in {model._meta.db_table}.")
            if isinstance(model._meta.pk, AutoField):
                _copy_numbering(model, source, target)
    return counts
