"""An empty index with positions for SQLite. A background job moves 1.0.0's entries there."""

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_ON_SQLITE = [
    "CREATE VIRTUAL TABLE mailfilter_terms "
    "USING fts5(terms, content='', tokenize=\"ascii tokenchars '.:+#%&$'\")",
    "CREATE VIRTUAL TABLE mailfilter_terms_places USING fts5vocab(mailfilter_terms, instance)",
    "CREATE TRIGGER mailfilter_terms_insert BEFORE INSERT ON mailfilter_searchentry "
    "WHEN new.subject IS NOT NULL AND new.terms != '' BEGIN "
    "INSERT INTO mailfilter_terms (rowid, terms) VALUES (new.message_id, new.terms); "
    "INSERT INTO mailfilter_searchentry (message_id, sender, recipients, subject, terms) "
    "VALUES (new.message_id, new.sender, new.recipients, new.subject, ''); SELECT RAISE(IGNORE); END",
    # A restore empties the table, and then gives the same ids to other mail.
    "CREATE TRIGGER mailfilter_terms_empty AFTER DELETE ON mailfilter_searchentry "
    "WHEN NOT EXISTS (SELECT 1 FROM mailfilter_searchentry) BEGIN "
    "INSERT INTO mailfilter_terms (mailfilter_terms) VALUES ('delete-all'); END",
    "DROP TRIGGER mailfilter_search_insert",
    "CREATE TRIGGER mailfilter_search_insert AFTER INSERT ON mailfilter_searchentry "
    "WHEN new.subject IS NULL BEGIN "
    "INSERT INTO mailfilter_search (rowid, terms) VALUES (new.message_id, new.terms); END",
    "DROP TRIGGER mailfilter_search_delete",
    "CREATE TRIGGER mailfilter_search_delete AFTER DELETE ON mailfilter_searchentry "
    "WHEN old.subject IS NULL BEGIN "
    "INSERT INTO mailfilter_search (mailfilter_search, rowid, terms) "
    "VALUES ('delete', old.message_id, old.terms); END",
]


def index_positions(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A migration that remakes the entries' table on SQLite must restore the triggers."""
    if schema_editor.connection.vendor == "sqlite":
        for statement in _ON_SQLITE:
            schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("mailfilter", "0020_recent_filing")]

    operations = [
        migrations.AddField(
            model_name="searchentry",
            name="recipients",
            field=models.TextField(help_text="To and Cc, folded.", null=True),
        ),
        migrations.AddField(
            model_name="searchentry",
            name="subject",
            field=models.TextField(help_text="Folded. Null in an entry of 1.0.0.", null=True),
        ),
        migrations.RunPython(index_positions),
    ]
