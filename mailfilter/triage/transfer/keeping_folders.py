"""Putting imported mail where it was, and taking that back. Callers hold the lock on the mail."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mailfilter.models import (
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    Label,
    Lesson,
    MailImport,
    Message,
    Place,
    Rule,
    Source,
)
from mailfilter.models.feedback import OWN_KINDS

from ..core.errors import Refused
from ..core.locks import lock_mail
from ..mailbox.correcting import Change, apply_changes
from ..mailbox.folders import LONGEST_NAME, create_folder, find_folder, find_place
from ..mailbox.receiving import Receipt
from ..mailbox.standing import NO_FOLDER, Standing


@dataclass(frozen=True, slots=True)
class Filing:
    """Where a message is to go. Folders are named, as they may not exist yet."""

    place: str = ""
    folder: str = ""
    teaches: str | None = None
    """The folder to teach the folder classifier. Empty teaches that it belongs in none."""
    category_label: str = ""
    snoozed_until: str | None = None
    needs_no_answer: bool = False


class Folders:
    """The user's folders by name, each made when it is first needed. It lasts for one transaction."""

    def __init__(self, mail_import: MailImport) -> None:
        self._import = mail_import
        self._ids: dict[str, int | None] = {}

    def id_of(self, name: str) -> int | None:
        """None if no folder can have this name, or the user can have no more."""
        if name not in self._ids:
            free = f"{name[: LONGEST_NAME - 4]} (2)" if find_place(name) else name
            if not (folder := find_folder(self._import.owner_id, free)):
                with suppress(Refused):
                    folder = create_folder(self._import.owner, free)
                    self._import.made_folders.add(folder)
            self._ids[name] = folder.pk if folder else None
        return self._ids[name]

    def class_of(self, teaches: str | None) -> str:
        if teaches is None:
            return ""
        return str(self.id_of(teaches) or "") if teaches else NO_FOLDER


def file_all(mail_import: MailImport, filings: Sequence[tuple[Receipt, Filing]]) -> None:
    """New mail goes where it was. Mail that is here already may only be filed, and never against the user."""
    if not filings:
        return
    owner_id, folders = mail_import.owner_id, Folders(mail_import)
    corrected = _corrected(owner_id, [receipt.message.digest for receipt, _filing in filings])
    changes: dict[str, Change] = {}
    taught: dict[str, list[str]] = defaultdict(list)
    for receipt, filing in filings:
        message, digest = receipt.message, receipt.message.digest
        old = Standing.of(message)
        now = changes[digest].new if digest in changes else old
        is_ours = message.mail_import_id == mail_import.pk
        is_open = not now.folder_label and now.label != Label.SPAM and (is_ours or now.place == Place.INBOX)
        folder_label = folders.class_of(filing.teaches)
        # Moving a message leaves a deleted copy behind, which may be read before the live one.
        was_deleted_copy = is_ours and now.place == Place.TRASH
        if receipt.is_new or was_deleted_copy or (filing.folder and is_open and digest not in corrected):
            folder_id = folders.id_of(filing.folder) if filing.folder else None
            if folder_id or not filing.folder:
                now = now.at(filing.place, folder_id)
            if filing.snoozed_until and now.place == Place.ARCHIVE:
                now = now.snoozed(filing.snoozed_until)
            if folder_label and digest not in corrected:
                now = replace(now, folder_label=folder_label)
            if filing.category_label and not now.category_label:
                now = now.categorised(filing.category_label)
            changes[digest] = Change(digest, message, old, now)
        if folder_label and folder_label == now.folder_label:
            taught[folder_label].append(digest)
    apply_changes(owner_id, list(changes.values()), Door.IMPORT, FeedbackKind.IMPORT, lock_mail(owner_id))
    if answered := [receipt.message.pk for receipt, filing in filings if filing.needs_no_answer]:
        Message.objects.filter(pk__among=answered, needs_no_answer=None).update(needs_no_answer=True)
    for folder_label, digests in taught.items():
        Source.objects.filter(owner_id=owner_id, digest__among=digests, mail_import=mail_import).update(
            folder_label=folder_label
        )


def unfile_spam(owner_id: int, receipts: Sequence[Receipt]) -> None:
    """Mail that has turned out to be spam no longer teaches the folder that an import put it in."""
    spam = {one.message for one in receipts if one.was_labelled and one.message.label == Label.SPAM}
    changes = [
        Change(one.digest, one, Standing.of(one), replace(Standing.of(one), folder_label=""))
        for one in spam
        if one.folder_label
    ]
    if changes:
        apply_changes(owner_id, changes, Door.IMPORT, FeedbackKind.IMPORT, lock_mail(owner_id))


def take_back_filing(owner_id: int, going: Sequence[Source], others: Mapping[str, Sequence[Source]]) -> None:
    """Of mail that stays, unless the user or another import has filed it too."""
    given = {
        one.digest: one.folder_label
        for one in going
        if one.folder_label
        and one.digest in others
        and all(other.folder_label != one.folder_label for other in others[one.digest])
    }
    if not given:
        return
    messages = {one.digest: one for one in Message.objects.filter(owner_id=owner_id, digest__among=given)}
    changes = []
    for digest in given.keys() - _corrected(owner_id, list(given)):
        message = messages.get(digest)
        old = Standing.of(message) if message else replace(Standing.of_deleted(), folder_label=given[digest])
        if old.folder_label == given[digest]:
            new = old.at(Place.INBOX) if old.place == Place.FOLDER else old
            changes.append(Change(digest, message, old, replace(new, folder_label="")))
    apply_changes(owner_id, changes, Door.IMPORT, FeedbackKind.IMPORT, lock_mail(owner_id))


def is_unused(owner_id: int, folder_id: int) -> bool:
    lessons = Lesson.objects.filter(classifier__owner_id=owner_id, label=str(folder_id))
    uses = Message.objects.filter(folder_id=folder_id), Rule.objects.filter(folder_id=folder_id), lessons
    return not any(rows.exists() for rows in uses)


def _corrected(owner_id: int, digests: Sequence[str]) -> set[str]:
    said = Feedback.objects.filter(
        classifier__owner_id=owner_id, classifier__kind=ClassifierKind.FOLDER, digest__among=digests
    )
    return set(said.filter(kind__in=OWN_KINDS, is_undone=False).values_list("digest", flat=True))
