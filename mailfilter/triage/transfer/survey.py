"""The folders of an import: how many messages each holds, and what it will be taken for."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.utils.translation import gettext as _

from mailfilter.mail.mailboxes import FolderKind, FoundMessage, Unreadable
from mailfilter.models import Direction, Label, MailImport, TakenFor

from ..core.errors import Refused
from ..mailbox.folders import LONGEST_NAME
from .takeout_reading import SavedMessage

MOST_ROWS = 500
OTHERS = "…"
"""Names the rows that gather the folders past `MOST_ROWS`."""
REPORT_SECONDS = 0.3

Row = dict[str, Any]
"""`name`, `messages`, `suggested`, `taken_for`, and `into`, which names the user's folder."""


class Table:
    """Finds each message's row. One name can have two rows, where its mail is of two kinds."""

    def __init__(self, mail_import: MailImport) -> None:
        self._import = mail_import
        self.rows: dict[tuple[str, str], Row] = {
            (row["name"], row["suggested"]): row for row in mail_import.folders or []
        }

    def row_of(self, item: FoundMessage) -> Row:
        name, suggested = storable(item.folder)[:200], _suggestion(item, self._import)
        if (name, suggested) not in self.rows and len(self.rows) >= MOST_ROWS:
            name, suggested = OTHERS, TakenFor.GOOD.value if suggested == TakenFor.FOLDER else suggested
        if (name, suggested) not in self.rows:
            row = {"name": name, "messages": 0, "suggested": suggested}
            self.rows[name, suggested] = _taken(row, suggested)
        return self.rows[name, suggested]


def surveying(mail_import: MailImport, found: Iterable[FoundMessage | Unreadable]) -> Iterator[None]:
    """Fill in `total` as it goes, and `folders` at the end. Saves nothing."""
    mail_import.total, mail_import.folders = 0, None
    table, reported_at = Table(mail_import), time.monotonic()
    for item in found:
        mail_import.total += 1
        if isinstance(item, FoundMessage):
            table.row_of(item)["messages"] += 1
        if time.monotonic() - reported_at > REPORT_SECONDS:
            yield
            reported_at = time.monotonic()
    mail_import.folders = list(table.rows.values())


def by_position(mail_import: MailImport, choices: Mapping[str, str]) -> dict[int, str]:
    """From choices by folder name. Raises `Refused`."""
    names = [row["name"] for row in mail_import.folders or []]
    if unknown := sorted(choices.keys() - set(names)):
        raise Refused(_("This import has no folder called “%(name)s”.") % {"name": unknown[0]})
    return {position: choices[name] for position, name in enumerate(names) if name in choices}


def choose(mail_import: MailImport, choices: Mapping[int, str]) -> None:
    """Each choice is a `TakenFor`, or `folder:NAME`. Saves nothing, and raises `Refused`."""
    mail_import.folders = [
        _taken(row, choices[position]) if position in choices else row
        for position, row in enumerate(mail_import.folders or [])
    ]


def storable(file_name: str) -> str:
    """A file's name may hold bytes that are not text, which a database would refuse."""
    return file_name.encode(errors="replace").decode().replace("\0", "")


def _taken(row: Row, choice: str) -> Row:
    taken_for, _colon, into = choice.partition(":")
    if taken_for == TakenFor.FOLDER:
        into = " ".join(storable(into or row["name"]).split())[:LONGEST_NAME].strip()
        is_possible = bool(into)
    else:
        is_possible = choice in TakenFor.values and (choice != TakenFor.SAVED or choice == row["suggested"])
    if not is_possible:
        raise Refused(
            _("“%(name)s” cannot be taken for “%(choice)s”.") % {"name": row["name"], "choice": choice}
        )
    return row | {"taken_for": taken_for, "into": into}


def _suggestion(item: FoundMessage, mail_import: MailImport) -> str:
    given = mail_import.label or item.label
    label = given or (item.folder_label if mail_import.label_by_folder else None)
    if isinstance(item, SavedMessage):
        return TakenFor.SAVED.value
    if label == Label.SPAM:
        return TakenFor.SPAM.value
    if item.direction == Direction.SENT and not given:
        return TakenFor.SENT.value
    if item.folder_kind == FolderKind.TRASH:
        return TakenFor.TRASH.value
    if mail_import.keep_folders and item.folder_kind == FolderKind.ARCHIVE:
        return TakenFor.ARCHIVE.value
    if mail_import.keep_folders and item.folder_kind == FolderKind.OTHER and label and item.folder.strip():
        return TakenFor.FOLDER.value
    return TakenFor.GOOD.value if label else TakenFor.MIXED.value
