"""The database itself refuses to change the log. SQLite drops these triggers whenever it rebuilds the table."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER log_refuses_{verb.lower()} BEFORE {verb} ON annotator_auditevent "
        "BEGIN SELECT RAISE(ABORT, 'The log is append-only.'); END"
        for verb in ("UPDATE", "DELETE")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_log_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING MESSAGE = 'The log is append-only.'; END $$",
        "CREATE TRIGGER log_refuses_change BEFORE UPDATE OR DELETE OR TRUNCATE ON annotator_auditevent "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_log_change()",
    ],
}


def add_triggers(_apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in TRIGGERS[editor.connection.vendor]:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
