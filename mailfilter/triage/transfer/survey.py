"""The folders of an import: how many messages each holds, and what it will be taken for."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.deciding import Context, decide
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FolderKind, FoundMessage, Unreadable
from mailfilter.mail.mailboxes.folders import folder_label
from mailfilter.models import Direction, Label, MailImport, TakenFor

from ..classifier.counts import SpamState, spam_state
from ..classifier.reading import read
from ..core.errors import Refused
from ..core.memory import LARGE_BYTES
from ..mailbox.folders import LONGEST_NAME
from .takeout_reading import SavedMessage

MOST_ROWS = 500
OTHERS = "…"
"""Names the rows that gather the folders past `MOST_ROWS`."""
REPORT_SECONDS = 0.3
SAMPLED = 20
"""Of a folder that would be learned as good, the first so many messages are judged."""
FEWEST_SPAMMERS = 4

Row = dict[str, Any]
"""`name`, `messages`, `suggested`, `taken_for`, `into` (the user's folder), and `is_chosen` by the user."""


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
    state, samples = spam_state(mail_import.owner_id), defaultdict[int, dict[str, bool]](dict)
    judges = mail_import.label_by_folder and not mail_import.label and bool(state.advisers([]))
    for item in found:
        mail_import.total += 1
        if isinstance(item, FoundMessage):
            row = table.row_of(item)
            row["messages"] += 1
            if judges and row["messages"] <= SAMPLED and _is_presumed_good(item):
                samples[id(row)] |= _spam_by_sender(item, state)
        if time.monotonic() - reported_at > REPORT_SECONDS:
            yield
            reported_at = time.monotonic()
    mail_import.folders = [
        _taken(row, TakenFor.MIXED.value) if _is_mostly_spam(samples[id(row)]) else row
        for row in table.rows.values()
    ]


def by_position(mail_import: MailImport, choices: Mapping[str, str]) -> dict[int, str]:
    """From choices by folder name. Raises `Refused`."""
    names = [row["name"] for row in mail_import.folders or []]
    if unknown := sorted(choices.keys() - set(names)):
        raise Refused(_("This import has no folder called “%(name)s”.") % {"name": unknown[0]})
    return {position: choices[name] for position, name in enumerate(names) if name in choices}


def choose(mail_import: MailImport, choices: Mapping[int, str]) -> None:
    """Each choice is a `TakenFor`, or `folder:NAME`. Saves nothing, and raises `Refused`."""
    mail_import.folders = [
        _taken(row, choices[position]) | {"is_chosen": True} if position in choices else row
        for position, row in enumerate(mail_import.folders or [])
    ]


def storable(file_name: str) -> str:
    """A file's name may hold bytes that are not text, which a database would refuse."""
    return file_name.encode(errors="replace").decode().replace("\0", "")


def _is_presumed_good(item: FoundMessage) -> bool:
    """A folder called “Not spam” is meant to hold what looks like spam."""
    is_named_good = item.folder_kind == FolderKind.OTHER and folder_label(item.folder.split("/")[-1:], False)
    return item.folder_label == Label.HAM and not (
        is_named_good or item.label or isinstance(item, SavedMessage)
    )


def _spam_by_sender(item: FoundMessage, state: SpamState) -> dict[str, bool]:
    """Without the user's own counts, so that an import that is repeated comes out the same."""
    if len(item.raw) <= LARGE_BYTES:
        with suppress(RefusedMail):
            mail = read(item.raw)
            model = policy.spam_model().advised_by(*state.advisers(mail.tokens))
            return {mail.address or mail.digest: decide(mail, Context(model)).verdict == policy.SPAM}
    return {}


def _is_mostly_spam(senders: Mapping[str, bool]) -> bool:
    """Counted by sender, so that one misjudged newsletter cannot condemn its folder."""
    return sum(senders.values()) >= max(FEWEST_SPAMMERS, len(senders) / 2)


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
