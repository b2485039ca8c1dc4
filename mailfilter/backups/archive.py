"""The format: a zip of `manifest.json` and, for each table, a file with one JSON array a row."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from zipfile import ZipFile

from django.apps.registry import Apps
from django.db.models import Model

FORMAT = "mailfilter-backup"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# Sessions and lock-outs are left out.
APPS = ("contenttypes", "auth", "admin", "account", "mfa", "socialaccount", "mailfilter")


class BadArchive(Exception):
    """The text says what is wrong, and is fit to show."""


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    rows: int


@dataclass(frozen=True, slots=True)
class Manifest:
    format: str
    format_version: int
    mailfilter_version: str
    created_at: str
    migrations: dict[str, str]
    """Each app's latest. A later release loads the rows into that schema, and then migrates.

    So a migration that has been released is never squashed or renamed.
    """
    tables: dict[str, Table]
    last_ids: dict[str, int]

    @property
    def summary(self) -> str:
        return (
            f"{self.tables['auth_user'].rows:,} users and {self.tables['mailfilter_message'].rows:,} messages"
        )


def models_in(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.app_label in APPS}


def member_name(table: str) -> str:
    return f"tables/{table}.jsonl"


def row_line(row: Sequence[Any]) -> bytes:
    return json.dumps(row, default=_as_text).encode() + b"\n"


def read_rows(archive: ZipFile, table: str) -> Iterator[list[Any]]:
    with archive.open(member_name(table)) as lines:
        yield from map(json.loads, lines)


def read_manifest(archive: ZipFile) -> Manifest:
    fields = json.loads(archive.read(MANIFEST))
    if fields["format"] != FORMAT:
        raise BadArchive("This is not a mailfilter backup.")
    if fields["format_version"] > FORMAT_VERSION:
        raise BadArchive(
            f"This backup has format version {fields['format_version']}. Upgrade mailfilter to read it."
        )
    return Manifest(**fields | {"tables": {name: Table(**table) for name, table in fields["tables"].items()}})


def _as_text(value: date | bytes | memoryview) -> str:
    return value.isoformat() if isinstance(value, date) else base64.b64encode(value).decode()
