"""Columns that are stored as a Zstandard frame, and read as if they were not.

A value that was stored plain, as 1.0.0 stored all, is read as it is.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import zstandard
from django.db import connection, models
from django.db.backends.base.base import BaseDatabaseWrapper

_LEVEL = 3
"""Level 6 takes over twice as long, and saves 3%."""

if TYPE_CHECKING:
    _BinaryField = models.BinaryField[bytes, bytes]
    _TextField = models.TextField[str, str]
else:
    _BinaryField, _TextField = models.BinaryField, models.TextField


class Compressed(bytes):
    """A `CompressedBinaryField` stores it as it is, so the work can be done before a lock is taken."""


def compress(data: bytes) -> bytes:
    return zstandard.compress(data, _LEVEL)


def decompress(stored: bytes) -> bytes:
    # 1.0.0 refused mail that begins so as an archive. Any mark of our own could begin mail that it stored.
    if not stored.startswith(zstandard.FRAME_HEADER):
        return stored
    # 1.1.0 put eight bytes after the frame: the id of the dictionary that it needs, or 0.
    try:
        return zstandard.ZstdDecompressor().decompress(stored, allow_extra_data=True)
    except zstandard.ZstdError:
        if dictionary := _old_dictionary(int.from_bytes(stored[-8:], signed=True)):
            return zstandard.ZstdDecompressor(dictionary).decompress(stored[:-8])
        raise


@lru_cache(maxsize=4)
def _old_dictionary(dictionary_id: int) -> zstandard.ZstdCompressionDict | None:
    """For the migration that drops the dictionaries, and for a backup that is taken before it."""
    table = "mailfilter_compressiondictionary"
    if table not in connection.introspection.table_names():
        return None
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT content FROM {table} WHERE id = %s", [dictionary_id])
        row = cursor.fetchone()
    return zstandard.ZstdCompressionDict(decompress(row[0]), zstandard.DICT_TYPE_RAWCONTENT) if row else None


def new_dictionary_id() -> int:
    """Never called, but a released migration names it."""
    raise NotImplementedError("Compression dictionaries are no longer made.")


def _text(stored: str | bytes | None) -> str | None:
    return decompress(stored).decode() if isinstance(stored, bytes) else stored


class CompressedBinaryField(_BinaryField):
    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        is_plain = isinstance(value, bytes | bytearray | memoryview) and not isinstance(value, Compressed)
        return super().get_db_prep_save(compress(value) if is_plain else value, connection)

    def from_db_value(self, value: bytes | None, *context: object) -> bytes | None:
        return value and decompress(bytes(value))


class CompressedTextField(_TextField):
    """On SQLite, whose text columns also take bytes. PostgreSQL compresses long text by itself."""

    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        if value and isinstance(value, str) and connection.vendor == "sqlite":
            return compress(value.encode())
        return super().get_db_prep_save(value, connection)

    def from_db_value(self, value: str | bytes | None, *context: object) -> str | None:
        return _text(value)


class Decompressed(models.Func):
    """A `CompressedTextField`, for a query to look into."""

    function = "decompressed"

    def as_postgresql(self, compiler: Any, connection: BaseDatabaseWrapper) -> Any:
        return compiler.compile(self.source_expressions[0])


def add_sql_function(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function(Decompressed.function, 1, _text)
