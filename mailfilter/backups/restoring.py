import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from .archive import APPS, BadArchive, Manifest, models_in, read_manifest, read_rows
from .sequences import go_on_from

_BATCH_ROWS = 1000
_BATCH_CHARACTERS = 4_000_000


class SiteInUse(Exception):
    """The text says why the database cannot take the backup, and is fit to show."""


def restore(path: Path, *, replace: bool = False) -> Manifest:
    """Check the whole archive, then put it in the site's place in one transaction."""
    with _damage_named(), ZipFile(path) as archive:
        manifest = read_manifest(archive)
        executor = MigrationExecutor(connection)
        targets = list(manifest.migrations.items())
        if not all(target in executor.loader.graph.nodes for target in targets):
            raise BadArchive(
                f"This backup is from mailfilter {manifest.mailfilter_version}. Upgrade to read it."
            )
        models = models_in(executor.loader.project_state(targets).apps)
        _check(archive, manifest, models)
        _check_site(executor, manifest, replace)
        executor.migrate(targets)
        _load(archive, manifest, models)
    ContentType.objects.clear_cache()
    call_command("migrate", interactive=False, verbosity=0)
    return manifest


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (
        *(BadZipFile, zlib.error, EOFError, NotImplementedError, LookupError, ValueError, TypeError),
        *(ValidationError, DataError, IntegrityError),
    ) as error:
        raise BadArchive(f"This is a damaged backup, or not a backup ({type(error).__name__}).") from error


def _check(archive: ZipFile, manifest: Manifest, models: dict[str, type[Model]]) -> None:
    """Reading a member to its end also checks its CRC."""
    for name, model in models.items():
        table = manifest.tables[name]
        has_columns = set(table.columns) == {field.attname for field in model._meta.concrete_fields}
        if (
            not has_columns
            or sum(len(row) == len(table.columns) for row in read_rows(archive, name)) != table.rows
        ):
            raise BadArchive(f"This backup is damaged: {name} is not as its manifest describes it.")


def _check_site(executor: MigrationExecutor, manifest: Manifest, replace: bool) -> None:
    applied = executor.loader.applied_migrations
    if any(app in APPS and name > manifest.migrations.get(app, "") for app, name in applied):
        raise SiteInUse("This backup is from an earlier release. Restore it into a new, empty database.")
    has_tables = User._meta.db_table in connection.introspection.table_names()
    if has_tables and not replace and User.objects.exists():
        raise SiteInUse(
            "This site has users. Give --replace to put the backup in place of all that it holds."
        )


@transaction.atomic
def _load(archive: ZipFile, manifest: Manifest, models: dict[str, type[Model]]) -> None:
    # Sessions and the cache name users by ids that may now be someone else's.
    passing = {"django_session", "django_cache"}.intersection(connection.introspection.table_names())
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [*models, *passing]):
            cursor.execute(statement)
        for name, model in models.items():
            by_column = {field.attname: field for field in model._meta.concrete_fields}
            fields = [by_column[column] for column in manifest.tables[name].columns]
            columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
            insert = f"INSERT INTO {name} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            for batch in _batches(read_rows(archive, name), fields):
                cursor.executemany(insert, batch)
    go_on_from(manifest.last_ids)


def _batches(rows: Iterator[list[Any]], fields: "list[Field[Any, Any]]") -> Iterator[list[list[Any]]]:
    batch, characters = [], 0
    for row in rows:
        pairs = zip(fields, row, strict=True)
        batch.append([field.get_db_prep_save(field.to_python(value), connection) for field, value in pairs])
        characters += sum(len(value) for value in row if isinstance(value, str))
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch
