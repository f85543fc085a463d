"""Rows that have left their tables, as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core import serializers
from django.db import DEFAULT_DB_ALIAS
from django.db.models import SET_NULL, Model
from django.db.models.deletion import Collector

from annotator.models import Assignment, Job
from annotator.models.learned import Learned

Row = dict[str, Any]


def _comes_back(row: Model) -> bool:
    """Work that nobody had opened is dealt afresh, since people and the plan may change meanwhile."""
    if isinstance(row, Job):
        return row.state in Job.UNDER_WAY
    return not isinstance(row, Assignment) and not row._meta.auto_created


def take_out(thing: Model) -> list[Row]:
    """Delete it and all that goes with it, and return what an undo needs."""
    collector = Collector(DEFAULT_DB_ALIAS)
    collector.collect([thing])
    # Read again, because the collector fetches no more fields than it needs.
    tables = [
        kind._base_manager.filter(pk__in=[row.pk for row in own]) for kind, own in collector.data.items()
    ]
    rows = dict.fromkeys(row for table in (*tables, *collector.fast_deletes) for row in table.all())
    kept = serializers.serialize("python", filter(_comes_back, rows))
    collector.delete()
    return list(json.loads(json.dumps(kept, default=str)))


def _references(row: Row) -> Iterator[tuple[Any, str]]:
    options = apps.get_model(row["model"])._meta
    for field in (*options.concrete_fields, *options.many_to_many):
        if field.is_relation and (value := row["fields"].get(field.name)):
            yield from ((field, str(pk)) for pk in (value if field.many_to_many else [value]))


def _gone(rows: list[Row]) -> set[tuple[type[Model], str]]:
    own = {(row["model"], str(row["pk"])) for row in rows}
    outside: defaultdict[type[Model], set[str]] = defaultdict(set)
    for row in rows:
        for field, pk in _references(row):
            if (field.related_model._meta.label_lower, pk) not in own:
                outside[field.related_model].add(pk)
    return {
        (target, pk)
        for target, wanted in outside.items()
        for pk in wanted - set(map(str, target._base_manager.only("pk").in_bulk(wanted)))
    }


def _mended(row: Row, gone: set[tuple[type[Model], str]]) -> Row | None:
    fields = dict(row["fields"])
    for field, pk in _references(row):
        if (field.related_model, pk) not in gone:
            continue
        if field.many_to_many:
            fields[field.name] = [other for other in fields[field.name] if str(other) != pk]
            if issubclass(field.model, Learned):
                fields["saw_withdrawn"] = True
        elif field.remote_field.on_delete is SET_NULL:
            fields[field.name] = None
        else:
            return None
    return row | {"fields": fields}


def caught_up(rows: list[Row]) -> list[Row]:
    """As they would be had they stayed in their tables while something else went, such as a participant."""
    while gone := _gone(rows):
        rows = [mended for row in rows if (mended := _mended(row, gone))]
    return rows


def put_back(rows: list[Row]) -> None:
    for row in serializers.deserialize("python", rows, ignorenonexistent=True):
        if isinstance(row.object, Job):
            row.object.state = Job.State.QUEUED
        row.save(force_insert=True)
