"""Lessons are stored again without their dictionaries, which could keep the words of deleted mail."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ROWS_AT_ONCE = 200


def store_lessons_again(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    """The fields read what a dictionary compressed, and write without one. Only SQLite had any."""
    if editor.connection.vendor != "sqlite":
        return
    lessons = apps.get_model("mailfilter", "Lesson").objects
    rows = lessons.exclude(dictionary=None).order_by("pk").values_list("pk", "tokens", "facts")
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:ROWS_AT_ONCE]):
        for pk, tokens, facts in batch:
            lessons.filter(pk=pk).update(tokens=tokens, facts=facts)
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [
        ("mailfilter", "0024_backlog"),
    ]

    operations = [
        migrations.RunPython(store_lessons_again),
        migrations.RemoveField(model_name="lesson", name="dictionary"),
        migrations.DeleteModel(name="CompressionDictionary"),
    ]
