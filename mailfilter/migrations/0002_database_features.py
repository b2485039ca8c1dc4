"""What Django's models cannot describe."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def store_counts_in_key_order(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Without a rowid, SQLite finds a count in one seek rather than two, and keeps each token once."""
    if schema_editor.connection.vendor == "sqlite":
        with schema_editor.connection.cursor() as cursor:
            cursor.execute("SELECT sql FROM sqlite_master WHERE name = 'mailfilter_tokencount'")
            [definition] = cursor.fetchone()
        schema_editor.execute("DROP TABLE mailfilter_tokencount")
        schema_editor.execute(f"{definition} WITHOUT ROWID")


class Migration(migrations.Migration):
    dependencies = [("mailfilter", "0001_initial")]
    operations = [migrations.RunPython(store_counts_in_key_order)]
