"""What the names of mail folders suggest about the messages in them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress

from imapclient import imap_utf7

from mailfilter.mail.mailboxes.found import FolderKind

_SPAM = (
    "junk|junk mail|junk email|junk e mail|junkmail|spam|spams|spam mail|spambox|bulk mail|bulk|"
    "迷惑メール|迷惑メールフォルダ|迷惑メールフォルダー|迷惑メールボックス|迷惑|スパム|スパムメール|"
    "ジャンク|ジャンクメール"
)
_INBOX = "inbox|受信トレイ|受信箱|受信ボックス|受信フォルダ|受信"
_HAM = f"{_INBOX}|ham|easy ham|hard ham|not spam|non spam|nonspam|not junk"
_SENT = (
    "sent|sent items|sent mail|sent messages|"
    "送信済み|送信済みトレイ|送信済みアイテム|送信済みメール|送信済みメッセージ|送信箱|送信"
)
_TRASH = (
    "trash|deleted items|deleted messages|deleted|bin|"
    "ゴミ箱|ごみ箱|削除済み|削除済みアイテム|削除済みメッセージ"
)
# The user wrote this mail, or it is of both kinds.
_NEITHER = (
    f"{_SENT}|draft|drafts|templates|"
    "outbox|unsent messages|chat|chats|unsure|all mail|all mail including spam and trash|"
    "下書き|草稿|テンプレート|送信トレイ|"
    "未送信メッセージ|チャット|すべてのメール|迷惑メールとゴミ箱を含むすべてのメール"
)
_LABELS: dict[str, str | None] = {
    name: label
    for names, label in [(_SPAM, "spam"), (_HAM, "ham"), (_TRASH, None), (_NEITHER, None)]
    for name in names.split("|")
}
_TRASH_NAMES = frozenset(_TRASH.split("|"))
_DIRECTIONS = {
    name: direction
    for names, direction in [(_SENT, "sent"), (_INBOX, "received"), (_SPAM, "received")]
    for name in names.split("|")
}
SPECIAL_NAMES = {
    "junk": _SPAM.split("|"),
    "trash": _TRASH.split("|"),
    "sent": _SENT.split("|"),
    "archive": ["archive", "archives", "アーカイブ"],
}
"""As `whole_name` gives them, the likeliest first."""

_CONTAINER_SUFFIX = re.compile(r"\.(?:mbox|mbx|mbs|sbd|zip)\Z")
_TRAILING_NUMBERS = "0123456789() "


def folder_label(folders: Sequence[str], is_mail_folder: bool) -> str | None:
    """The innermost well-known name decides. Any other mail folder is the user's own, and holds ham."""
    for name in _names_from_innermost(folders):
        if name in _LABELS:
            return _LABELS[name]
    return "ham" if is_mail_folder else None


_KINDS = {
    name: kind
    for names, kind in [
        (_INBOX, FolderKind.INBOX),
        (_SPAM, FolderKind.SPAM),
        (_SENT, FolderKind.SENT),
        (_TRASH, FolderKind.TRASH),
        ("draft|drafts|下書き", FolderKind.DRAFTS),
        ("archive|archives|archived|アーカイブ", FolderKind.ARCHIVE),
    ]
    for name in names.split("|")
}


def named_folder(folders: Sequence[str], wrappers: int) -> tuple[str, FolderKind]:
    names = [_CONTAINER_SUFFIX.sub("", name).strip(".") for name in folders]
    kept = [
        name
        for depth, name in enumerate(names)
        if name not in ("cur", "new", "mbox") and (depth >= wrappers or whole_name(name) in _KINDS)
    ]
    if not kept:
        return "", FolderKind.NONE
    return "/".join(kept), _KINDS.get(whole_name(kept[-1]), FolderKind.OTHER)


def gmail_folder(labels: Sequence[str]) -> tuple[str, FolderKind]:
    known = [(label, _KINDS[whole_name(label)]) for label in labels if whole_name(label) in _KINDS]
    return known[0] if known else ("Archive", FolderKind.ARCHIVE)


def folder_direction(folders: Sequence[str]) -> str | None:
    """Whether its mail is "sent" or "received". A folder such as Archive or Trash holds both."""
    return next((_DIRECTIONS.get(name) for name in _names_from_innermost(folders) if name in _LABELS), None)


def gmail_direction(labels: Sequence[str]) -> str | None:
    """Mail to oneself has the labels of both, and counts as received."""
    directions = {_DIRECTIONS.get(_normalised(label)) for label in labels}
    return next((one for one in ("received", "sent") if one in directions), None)


def is_trash_folder(folders: Sequence[str]) -> bool:
    """A folder that was deleted whole lies inside Trash, under its own name."""
    return not _TRASH_NAMES.isdisjoint(_names_from_innermost(folders))


def has_trash_label(labels: Sequence[str]) -> bool:
    return not _TRASH_NAMES.isdisjoint(map(_normalised, labels))


def whole_name(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", _normalised(name).strip()))


def _names_from_innermost(folders: Sequence[str]) -> Iterator[str]:
    for folder in reversed(folders):
        # Maildir++ and IMAP servers write nested folders as ".INBOX.Junk".
        for level in reversed(_CONTAINER_SUFFIX.sub("", _normalised(folder)).split(".")):
            yield " ".join(re.split(r"[\s_-]+", level)).rstrip(_TRAILING_NUMBERS).lstrip()


def gmail_label(labels: Sequence[str]) -> str | None:
    """Gmail has labels in place of folders. Archived mail has none of the well-known ones."""
    suggested = {_LABELS.get(_normalised(label), "ham") for label in labels}
    if "spam" in suggested:
        return "spam"
    return None if None in suggested else "ham"


def _normalised(name: str) -> str:
    if "&" in name:
        with suppress(ValueError):
            name = imap_utf7.decode(name.encode("ascii"))
    return unicodedata.normalize("NFKC", name).casefold()
