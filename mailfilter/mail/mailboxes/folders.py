"""What the names of mail folders suggest about the messages in them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from imapclient import imap_utf7

from mailfilter.mail.mailboxes import folder_names
from mailfilter.mail.mailboxes.found import FolderKind
from mailfilter.mail.mailboxes.layouts import CONTAINER_SUFFIX, folder_levels


def decoded_name(name: str) -> str:
    if "&" in name:
        with suppress(ValueError):
            name = imap_utf7.decode(name.encode("ascii"))
    return unicodedata.normalize("NFC", name)


def whole_name(name: str) -> str:
    folded = unicodedata.normalize("NFKC", decoded_name(name)).casefold()
    # Turkish İ folds to an i with a second dot.
    return " ".join(re.split(r"[\s_-]+", folded.replace("i\u0307", "i").replace("\u2019", "'").strip()))


def _listed(text: str) -> list[str]:
    return [whole_name(name) for name in text.split("|")]


class _Meaning(NamedTuple):
    kind: FolderKind
    label: str | None = None
    direction: str | None = None


_INBOX = _Meaning(FolderKind.INBOX, "ham", "received")
_SPAM = _Meaning(FolderKind.SPAM, "spam", "received")
_SENT = _Meaning(FolderKind.SENT, None, "sent")
_TRASH = _Meaning(FolderKind.TRASH)
_DRAFTS = _Meaning(FolderKind.DRAFTS)
_DOUBTFUL = _Meaning(FolderKind.OTHER)
_MEANINGS = {
    name: meaning
    for listed, meaning in [
        (folder_names.INBOX, _INBOX),
        (folder_names.SPAM, _SPAM),
        (folder_names.SENT, _SENT),
        (folder_names.TRASH, _TRASH),
        (folder_names.DRAFTS, _DRAFTS),
        (folder_names.GOOD, _Meaning(FolderKind.OTHER, "ham")),
        (folder_names.ALL_MAIL, _Meaning(FolderKind.ARCHIVE)),
        (folder_names.UNSORTED, _DOUBTFUL),
    ]
    for name in _listed(listed)
}
_ARCHIVES = frozenset(_listed(folder_names.ARCHIVE))
_QUALIFIERS = frozenset(_listed(folder_names.QUALIFIERS))
_UNREAD = frozenset(_listed(folder_names.GMAIL_UNREAD))
_STARRED = frozenset(_listed(folder_names.GMAIL_STARRED))
_NO_PLACE = _UNREAD | _STARRED | _ARCHIVES | frozenset(_listed(folder_names.GMAIL_STATES))
_NUMBERING = "0123456789()!年月 "  # Becky! sorts its own folders first with "!"

SPECIAL_NAMES = {
    "junk": _listed(folder_names.SPAM),
    "trash": _listed(folder_names.TRASH),
    "sent": _listed(folder_names.SENT),
    "archive": _listed(folder_names.ARCHIVE),
}
"""As `whole_name` gives them, the likeliest first."""


def folder_label(folders: Sequence[str], is_mail_folder: bool) -> str | None:
    """The innermost well-known name decides. Any other mail folder is the user's own, and holds ham."""
    meaning = _deciding(folders)
    return meaning.label if meaning else "ham" if is_mail_folder else None


def folder_direction(folders: Sequence[str]) -> str | None:
    """Whether its mail is "sent" or "received". A folder such as Archive or Trash holds both."""
    meaning = _deciding(folders)
    return meaning.direction if meaning else None


def is_trash_folder(folders: Sequence[str]) -> bool:
    """A folder that was deleted whole lies inside Trash, under its own name."""
    return _TRASH in _meanings(folders)


@lru_cache(maxsize=64)
def named_folder(folders: tuple[str, ...], wrappers: int, in_maildir: bool = False) -> tuple[str, FolderKind]:
    """The folder as its owner would name it, and its kind."""
    outer = [name for name in folders[:wrappers] if not any(_meanings([name]))]
    levels = [decoded_name(level) for level in folder_levels(folders, outer, in_maildir)]
    if not levels:
        return ("Inbox", FolderKind.INBOX) if in_maildir else ("", FolderKind.NONE)
    meaning = _deciding(folders)
    # What lies inside the inbox is the user's own.
    if meaning and (meaning != _INBOX or _deciding(levels[-1:])):
        kind = meaning.kind
    else:
        named = [name for level in levels if (name := whole_name(level).strip(_NUMBERING))]
        kind = FolderKind.ARCHIVE if named and named[-1] in _ARCHIVES else FolderKind.OTHER
    return "/".join(levels), kind


def gmail_label(labels: Sequence[str]) -> str | None:
    """Gmail has labels in place of folders. Archived mail has none of the well-known ones."""
    meanings = {meaning for _, meaning in _of_labels(labels) if meaning}
    if _SPAM in meanings:
        return "spam"
    if _INBOX in meanings:
        meanings.discard(_DOUBTFUL)
    return "ham" if all(meaning.label for meaning in meanings) else None


def gmail_direction(labels: Sequence[str]) -> str | None:
    """Mail to oneself has the labels of both, and counts as received."""
    directions = {meaning.direction for _, meaning in _of_labels(labels) if meaning}
    return next((one for one in ("received", "sent") if one in directions), None)


def gmail_category(labels: Sequence[str]) -> str:
    """Empty if the labels name none of Gmail's tabs."""
    names = " ".join(name for name in map(whole_name, labels) if re.match(folder_names.GMAIL_CATEGORY, name))
    return next((one for one, words in folder_names.GMAIL_TABS.items() if re.search(words, names)), "")


def gmail_folder(labels: Sequence[str]) -> tuple[str, FolderKind]:
    """The one label that says most about where the message is."""
    places = _of_labels(labels)
    for wanted in (_SPAM, _TRASH, _DRAFTS, _INBOX, _SENT, _DOUBTFUL):
        for label, meaning in places:
            if meaning == wanted:
                return label, wanted.kind
    for label, _ in places:
        name = whole_name(label)
        if name and name not in _NO_PLACE and not re.match(folder_names.GMAIL_CATEGORY, name):
            return label, FolderKind.OTHER
    return "Archive", FolderKind.ARCHIVE


def has_trash_label(labels: Sequence[str]) -> bool:
    return any(meaning == _TRASH for _, meaning in _of_labels(labels))


def has_star_label(labels: Sequence[str]) -> bool:
    return not _STARRED.isdisjoint(map(whole_name, labels))


def has_unread_label(labels: Sequence[str]) -> bool:
    return not _UNREAD.isdisjoint(map(whole_name, labels))


def _of_labels(labels: Sequence[str]) -> list[tuple[str, _Meaning | None]]:
    places = []
    for label in labels:
        levels = label.strip('"').split("/")
        meaning = _deciding(levels)
        is_inside_inbox = meaning == _INBOX and len(levels) > 1
        places.append(("/".join(levels), None if is_inside_inbox else meaning))
    return places


def _deciding(folders: Sequence[str]) -> _Meaning | None:
    innermost, *outer = [*_meanings(folders), None]
    if innermost == _DOUBTFUL and _SPAM in outer:
        return _SPAM
    return _TRASH if _TRASH in outer and innermost != _SPAM else innermost


def _meanings(folders: Sequence[str]) -> Iterator[_Meaning]:
    """From the innermost folder outwards."""
    for folder in reversed(folders):
        # Maildir++ and IMAP servers write nested folders as ".INBOX.Junk".
        yield from filter(None, map(_meaning, reversed(CONTAINER_SUFFIX.sub("", folder).split("."))))


@lru_cache(maxsize=1024)
def _meaning(level: str) -> _Meaning | None:
    name = whole_name(level).strip(_NUMBERING)
    words = (word.strip(_NUMBERING) for word in name.split())
    bare = " ".join(word for word in words if word and word not in _QUALIFIERS)
    return (
        _MEANINGS.get(name)
        or _MEANINGS.get(bare)
        or (_DOUBTFUL if re.search(folder_names.DOUBTFUL, name) else None)
    )
