"""The log refuses to be emptied, which Django does to every table after a test that commits."""

from importlib import import_module
from unittest.mock import patch

import pytest
from django.db import connection
from django.db.backends.base.operations import BaseDatabaseOperations

TRIGGERS = import_module("annotator.migrations.0002_append_only_log").TRIGGERS
DROPS = {
    "sqlite": ["DROP TRIGGER log_refuses_update", "DROP TRIGGER log_refuses_delete"],
    "postgresql": ["DROP TRIGGER log_refuses_change ON annotator_auditevent"],
}


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_triggers():
    flush = BaseDatabaseOperations.execute_sql_flush

    def flush_unguarded(operations, statements):
        flush(operations, [*DROPS[connection.vendor], *statements, *TRIGGERS[connection.vendor]])

    with patch.object(BaseDatabaseOperations, "execute_sql_flush", flush_unguarded):
        yield
