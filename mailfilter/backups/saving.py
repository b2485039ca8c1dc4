import json
from dataclasses import asdict
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model
from django.utils import timezone

from mailfilter import __version__
from mailfilter.models.snapshot import snapshot

from .archive import APPS, FORMAT, FORMAT_VERSION, MANIFEST, Manifest, Table, member_name, models_in, row_line
from .sequences import last_ids


def back_up(file: IO[bytes]) -> Manifest:
    """Write the site as it is at one moment, in the schema that it has, without holding up its writers."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive, snapshot():
        loader = MigrationLoader(connection)
        latest = {app: name for app, name in sorted(loader.applied_migrations) if app in APPS}
        models = models_in(loader.project_state(list(latest.items())).apps)
        tables = {table: _write_table(archive, table, model) for table, model in models.items()}
        ids = {table: last_id for table, last_id in last_ids().items() if table in tables}
        now = timezone.now().isoformat()
        manifest = Manifest(FORMAT, FORMAT_VERSION, __version__, now, latest, tables, ids)
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest


def _write_table(archive: ZipFile, table: str, model: type[Model]) -> Table:
    fields = model._meta.concrete_fields
    columns = [field.attname for field in fields]
    at_a_time = 4 if any(isinstance(field, BinaryField) for field in fields) else 500
    rows = 0
    with archive.open(member_name(table), "w", force_zip64=True) as lines:
        for row in model._base_manager.order_by().values_list(*columns).iterator(at_a_time):
            lines.write(row_line(row))
            rows += 1
    return Table(columns, rows)
