"""Columns that are stored compressed with Zstandard, and read as if they were not.

A value that was stored plain, as 1.0.0 stored all, is read as it is. So no migration rewrites a row.
"""

import secrets
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from zstandard import (
    DICT_TYPE_RAWCONTENT,
    FRAME_HEADER,
    ZstdCompressionDict,
    ZstdCompressor,
    ZstdDecompressor,
)

_LEVEL = 6
_LEVEL_WITH_DICTIONARY = 9
_ID_BYTES = 8
"""A compressed value is one frame, and then the id of its dictionary or 0."""

if TYPE_CHECKING:
    _BinaryField = models.BinaryField[bytes, bytes]
    _TextField = models.TextField[str, str]
else:
    _BinaryField, _TextField = models.BinaryField, models.TextField


class Compressed(bytes):
    """A `CompressedBinaryField` stores it as it is, so the work can be done before a lock is taken."""


def compress(data: bytes, dictionary: "CompressionDictionary | None" = None) -> bytes:
    compressor = dictionary.compressor if dictionary else ZstdCompressor(_LEVEL)
    return compressor.compress(data) + (dictionary.pk if dictionary else 0).to_bytes(_ID_BYTES)


def decompress(stored: bytes) -> bytes:
    # 1.0.0 refused mail that begins so as an archive. Any mark of our own could begin mail that it stored.
    if not stored.startswith(FRAME_HEADER):
        return stored
    dictionary_id = int.from_bytes(stored[-_ID_BYTES:])
    decompressor = ZstdDecompressor(_stored_dictionary(dictionary_id) if dictionary_id else None)
    return decompressor.decompress(memoryview(stored)[:-_ID_BYTES])


def _text(stored: str | bytes | None) -> str | None:
    return decompress(stored).decode() if isinstance(stored, bytes) else stored


class CompressedBinaryField(_BinaryField):
    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        is_plain = isinstance(value, bytes | bytearray | memoryview) and not isinstance(value, Compressed)
        return super().get_db_prep_save(compress(value) if is_plain else value, connection)

    def from_db_value(self, value: bytes | None, *context: object) -> bytes | None:
        return value and decompress(bytes(value))


class CompressedTextField(_TextField):
    """On SQLite, whose text columns also take bytes. PostgreSQL compresses long text by itself.

    It uses the row's `dictionary`, if the row has one.
    """

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        text = super().pre_save(model_instance, add)
        dictionary = getattr(model_instance, "dictionary", None)
        return _WithDictionary(text, dictionary) if dictionary and isinstance(text, str) else text

    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        text, dictionary = value if isinstance(value, _WithDictionary) else (value, None)
        if text and isinstance(text, str) and compresses_text(connection):
            return compress(text.encode(), dictionary)
        return super().get_db_prep_save(text, connection)

    def from_db_value(self, value: str | bytes | None, *context: object) -> str | None:
        return _text(value)


class _WithDictionary(NamedTuple):
    text: str
    dictionary: "CompressionDictionary"


def compresses_text(connection: Any) -> bool:
    return bool(connection.vendor == "sqlite")


class Decompressed(models.Func):
    """A `CompressedTextField`, for a query to look into."""

    function = "decompressed"

    def as_postgresql(self, compiler: Any, connection: BaseDatabaseWrapper) -> Any:
        return compiler.compile(self.source_expressions[0])


def add_sql_function(connection: BaseDatabaseWrapper, **signal: object) -> None:
    if compresses_text(connection):
        connection.connection.create_function(Decompressed.function, 1, _text)


def new_dictionary_id() -> int:
    """By chance, so that an id which a process has cached means the same after a restore."""
    return 1 + secrets.randbits(62)


class CompressionDictionary(models.Model):
    """Tokens that a classifier's lessons often hold, which each can then refer to. It never changes."""

    id = models.BigIntegerField(primary_key=True, default=new_dictionary_id)
    classifier = models.ForeignKey("Classifier", models.CASCADE, related_name="dictionaries")
    lesson_count = models.PositiveIntegerField(help_text="The classifier's, when this was made.")
    created_at = models.DateTimeField(auto_now_add=True)
    content = CompressedBinaryField()

    class Meta:
        verbose_name_plural = "compression dictionaries"

    def __str__(self) -> str:
        return f"A dictionary of classifier {self.classifier_id}"

    @cached_property
    def compressor(self) -> ZstdCompressor:
        content = ZstdCompressionDict(self.content, DICT_TYPE_RAWCONTENT)
        content.precompute_compress(_LEVEL_WITH_DICTIONARY)
        return ZstdCompressor(dict_data=content)


@lru_cache(maxsize=16)
def _stored_dictionary(dictionary_id: int) -> ZstdCompressionDict:
    content = CompressionDictionary.objects.values_list("content", flat=True).get(pk=dictionary_id)
    return ZstdCompressionDict(content, DICT_TYPE_RAWCONTENT)
