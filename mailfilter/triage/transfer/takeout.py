"""All that a user has here, as a zip that is written while it downloads."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder

from mailfilter.models import ClassifierKind, Lesson, Place, Unsubscription

from ..accounts.preferences import preferences_of
from ..classifier.reading import unpack
from ..classifier.tracing import ignored_tokens
from ..core.batches import in_batches
from .exporting import export

FORMAT_VERSION = 1
ACCOUNT, MESSAGES, DELETED = FILES = ("account.json", "messages.jsonl", "deleted-messages.jsonl")


class _Pipe:
    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._written.append(data)
        return len(data)

    def flush(self) -> None:
        """`ZipFile` asks for this, and `drain` does the work."""

    close = flush

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def takeout(owner: User) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, pieces in _files(owner):
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield pipe.drain()
    yield pipe.drain()


def _files(owner: User) -> Iterator[tuple[str, Iterable[bytes]]]:
    for place in Place:
        if place != Place.FOLDER and owner.messages.filter(place=place).exists():
            mbox = export(owner, place)
            yield f"mail/{mbox.file_name}", mbox.entries
    for folder in owner.folders.all():
        # The id keeps apart names that a file system would not.
        mbox = export(owner, folder=folder)
        yield f"mail/folders/{folder.pk}-{mbox.file_name}", mbox.entries
    yield MESSAGES, _messages(owner)
    yield DELETED, _labels_of_deleted(owner)
    account = {
        "format_version": FORMAT_VERSION,
        "folders": list(owner.folders.values("id", "name")),
        "rules": list(owner.rules.order_by("pk").values("effect", "scope", "value", "folder_id")),
        "unsubscriptions": list(
            Unsubscription.objects.filter(owner=owner).values("sender_key", "list_key", "accepted_at")
        ),
        "ignored_words": ignored_tokens(owner),
        "settings": asdict(preferences_of(owner)),
    }
    yield ACCOUNT, [_line(account)]


def _messages(owner: User) -> Iterator[bytes]:
    fields = (
        *("digest", "subject", "from_address", "received_at", "verdict", "label", "folder_label"),
        *("place", "folder_id", "is_read", "is_sent", "is_starred", "snoozed_until", "needs_no_answer"),
        *("category", "category_label", "gmail_category"),
    )
    for messages in in_batches(owner.messages.all()):
        yield b"".join(_line({field: getattr(message, field) for field in fields}) for message in messages)


def _labels_of_deleted(owner: User) -> Iterator[bytes]:
    lessons = Lesson.objects.filter(classifier__owner=owner, message=None).select_related("classifier")
    for batch in in_batches(lessons.exclude(classifier__kind=ClassifierKind.CATEGORY)):
        for lesson in batch:
            fields = {"digest": lesson.digest, "classifier": lesson.classifier.kind, "label": lesson.label}
            yield _line(
                fields | {"tokens": unpack(lesson.tokens), "tokeniser_version": lesson.tokeniser_version}
            )


def _line(fields: object) -> bytes:
    return json.dumps(fields, cls=DjangoJSONEncoder, ensure_ascii=False).encode() + b"\n"
