"""Bringing back what a takeout holds besides mail: settings, folders, rules, unsubscriptions and lessons."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import transaction

from mailfilter.mail.mailboxes import FoundMessage, Unreadable, find_messages, messages_in_file
from mailfilter.models import (
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    MailImport,
    Message,
    Source,
    Unsubscription,
)

from ..accounts.preferences import adopt_settings
from ..classifier.learning import BATCH
from ..classifier.reading import pack
from ..classifier.tracing import ignore_also
from ..core.errors import Refused
from ..core.locks import lock_model_and_mail
from ..mailbox.correcting import record_feedback
from ..mailbox.rules import add_rule, rules_of_kind
from .importing import keep_claim
from .keeping_folders import Folders
from .takeout_reading import SavedLesson, SavedRule, Takeout


def mail_in_file(
    mail_import: MailImport,
    file: IO[bytes],
    name: str,
    *,
    restore: bool,
    keep_alive: Callable[[], None] = lambda: None,
) -> Iterator[FoundMessage | Unreadable]:
    """With `restore`, reading a takeout to its end brings back the rest of it. That can be repeated."""
    takeout = Takeout.of(file, keep_alive)

    def found() -> Iterator[FoundMessage | Unreadable]:
        file.seek(0)  # The takeout reads the same file.
        yield from messages_in_file(file, name, settings.MAIL_LIMITS)

    if not takeout or mail_import.label:
        yield from found()
        return
    if restore:
        # First, so that nothing is shared for a user who had opted out.
        adopt_settings(mail_import.owner, takeout.settings)
        if takeout.ignored_words:
            ignore_also(mail_import.owner, takeout.ignored_words)
    yield from takeout.mail(name, found())
    if restore:
        _restore(mail_import, takeout)


def mail_at(
    mail_import: MailImport, paths: Sequence[Path], *, restore: bool
) -> Iterator[FoundMessage | Unreadable]:
    for path in paths:
        if _is_takeout(path):
            with path.open("rb") as file:
                yield from mail_in_file(mail_import, file, str(path), restore=restore)
        else:
            yield from find_messages(path, settings.MAIL_LIMITS)


def _is_takeout(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return Takeout.of(file, lambda: None) is not None
    return False


def _restore(mail_import: MailImport, takeout: Takeout) -> None:
    with transaction.atomic():
        lock_model_and_mail(mail_import.owner_id)
        folders = Folders(mail_import)
        for name in takeout.folders.values():
            folders.id_of(name)
        left = [
            Unsubscription(owner_id=mail_import.owner_id, **asdict(one)) for one in takeout.unsubscriptions
        ]
        Unsubscription.objects.bulk_create(left, ignore_conflicts=True)
    rules, lessons = iter(takeout.rules), takeout.lessons()
    while some_rules := list(islice(rules, BATCH)):
        _restore_rules(mail_import, some_rules)
        takeout.keep_alive()
    while some_lessons := list(islice(lessons, BATCH // 10)):
        _restore_lessons(mail_import, some_lessons)
        takeout.keep_alive()


@transaction.atomic
def _restore_rules(mail_import: MailImport, rules: Sequence[SavedRule]) -> None:
    """A rule of the same kind that the user has for the sender stands."""
    owner, folders = mail_import.owner, Folders(mail_import)
    lock_model_and_mail(owner.pk)
    for one in rules:
        if not rules_of_kind(owner, one.effect).filter(scope=one.scope, value=one.value).exists():
            folder_id = folders.id_of(one.folder) if one.folder else None
            folder = owner.folders.get(pk=folder_id) if folder_id else None
            with suppress(Refused):
                mail_import.made_rules.add(add_rule(owner, one.effect, one.scope, one.value, folder))
    keep_claim(mail_import)


@transaction.atomic
def _restore_lessons(mail_import: MailImport, lessons: Sequence[SavedLesson]) -> None:
    """What is known of a message here already stands."""
    owner_id, digests = mail_import.owner_id, [one.digest for one in lessons]
    lock_model_and_mail(owner_id)
    folders = Folders(mail_import)
    here = set(
        Message.objects.filter(owner_id=owner_id, digest__among=digests).values_list("digest", flat=True)
    )
    said = Feedback.objects.filter(classifier__owner_id=owner_id, digest__among=digests)
    known = set(said.values_list("classifier__kind", "digest"))
    sources = Source.objects.filter(owner_id=owner_id, digest__among=digests)
    sourced = set(sources.values_list("digest", flat=True))
    for lesson in lessons:
        kind = ClassifierKind.SPAM if lesson.label else ClassifierKind.FOLDER
        label = lesson.label or folders.class_of(lesson.teaches)
        is_known = (kind, lesson.digest) in known
        if not label or lesson.digest in here or (is_known and lesson.digest not in sourced):
            continue
        # Its source is what lets the removal of the import find the lesson.
        Source.objects.update_or_create(
            owner_id=owner_id,
            digest=lesson.digest,
            door=Door.IMPORT,
            mail_import=mail_import,
            defaults={"is_deleted": True, "label" if lesson.label else "folder_label": label},
        )
        if not is_known:
            known.add((kind, lesson.digest))
            feedback = Feedback(
                kind=FeedbackKind.IMPORT,
                digest=lesson.digest,
                label=label,
                door=Door.IMPORT,
                mail_import=mail_import,
                tokens=pack(lesson.tokens),
                tokeniser_version=lesson.tokeniser_version,
            )
            record_feedback(owner_id, kind, [feedback])
            mail_import.labelled += bool(lesson.label)
    keep_claim(mail_import, "labelled")
