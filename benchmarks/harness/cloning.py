"""Runs inside a site's Django shell on PostgreSQL, to fill it with users far faster than importing would."""

from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model

from mailfilter.models import (
    Classifier,
    Feedback,
    Lesson,
    Message,
    Original,
    Profile,
    Reading,
    SearchEntry,
    SenderCount,
    TokenCount,
)

MODELS: list[type[Model]] = [
    User,
    Profile,
    Classifier,
    Message,
    Original,
    Reading,
    SearchEntry,
    Lesson,
    TokenCount,
    SenderCount,
    Feedback,
]
ID_STEP = 10_000


def clone_only_user(copies: int) -> None:
    """Each copy is a whole account, with its mail, search entries, lessons and counts."""
    with connection.cursor() as cursor:
        for model in MODELS:
            table = model._meta.db_table
            values = {}
            for field in model._meta.concrete_fields:
                column = connection.ops.quote_name(str(field.column))
                is_id = field.primary_key or field.related_model in MODELS
                values[column] = f"{column} + copy * {ID_STEP}" if is_id else column
                if field.name == "username":
                    values[column] = f"{column} || copy"
                elif field.is_relation and not is_id:
                    values[column] = "NULL"
            with transaction.atomic():
                cursor.execute(
                    f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(values.values())} "
                    f"FROM generate_series(1, {copies}) AS copy, {table} ORDER BY copy"
                )
        for statement in connection.ops.sequence_reset_sql(no_style(), MODELS):
            cursor.execute(statement)
        cursor.execute("VACUUM ANALYZE")
