"""The last id that each table gave out. It must not be given again: clients and tombstones still know it."""

from collections.abc import Mapping

from django.db import connection

_READ = {
    "sqlite": "SELECT name, seq FROM sqlite_sequence",
    "postgresql": "SELECT table_name, "
    "pg_sequence_last_value(pg_get_serial_sequence(table_name, column_name)) "
    "FROM information_schema.columns WHERE is_identity = 'YES' AND table_schema = current_schema()",
}


def last_ids() -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute(_READ[connection.vendor])
        return {table: last_id for table, last_id in cursor.fetchall() if last_id}


def go_on_from(wanted: Mapping[str, int]) -> None:
    """No table's numbering is set back."""
    now = last_ids()
    with connection.cursor() as cursor:
        for table, last_id in wanted.items():
            if last_id <= now.get(table, 0):
                continue
            if connection.vendor == "postgresql":
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
