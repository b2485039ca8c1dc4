"""What Django's models cannot describe."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_SEARCH_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE mailfilter_search USING fts5(terms, content=mailfilter_searchentry, "
        "content_rowid=message_id, tokenize=ascii, detail=none, columnsize=0)",
        "CREATE TRIGGER mailfilter_search_insert AFTER INSERT ON mailfilter_searchentry BEGIN "
        "INSERT INTO mailfilter_search (rowid, terms) VALUES (new.message_id, new.terms); END",
        "CREATE TRIGGER mailfilter_search_delete AFTER DELETE ON mailfilter_searchentry BEGIN "
        "INSERT INTO mailfilter_search (mailfilter_search, rowid, terms) "
        "VALUES ('delete', old.message_id, old.terms); END",
    ],
    "postgresql": [
        "CREATE INDEX mailfilter_search ON mailfilter_searchentry "
        "USING gin (array_to_tsvector(string_to_array(ltrim(terms), ' ')))"
    ],
}


def index_search_terms(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Entries are never updated. A migration that remakes their table on SQLite must restore the triggers."""
    for statement in _SEARCH_INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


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
    operations = [migrations.RunPython(store_counts_in_key_order), migrations.RunPython(index_search_terms)]
