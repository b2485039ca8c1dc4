"""What a file's place in a folder tree says about it, on disk or in a zip alike."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate
from pathlib import PurePath

from mailfilter.mail.mailboxes.folders import folder_label, is_trash_folder


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, " ".join(patterns).split())))


# Never opened. Some of these folders hold copies of the mail, for searching.
_HIDDEN = _any_of("._* __MACOSX *.mozmsgs .imap .notmuch courierimapkeywords courierimaphieracl")
_HOUSEKEEPING = _any_of(
    ".DS_Store .localized Thumbs.db [Dd]esktop.ini",
    "*.msf msgFilterRules.dat popstate.dat filterlog.html junklog.html",  # Thunderbird
    "table_of_contents Info.plist archive_browser.html",  # Apple Mail, Takeout
    "dovecot-* dovecot.* .dovecot.* subscriptions .subscriptions maildirfolder maildirsize",
    "courierimap* courierpop3dsizelist .uidvalidity .mbsyncstate* .mh_sequences",
    ".claws_* .sylpheed_* *.cmeta *.ibex.index*",
    "[Ff]older.idx [Ff]older.lst [Ff]older.ini [Mm]ailbox.ini [IO]Filter.def",  # Becky!
)
# Takeout names the folder of its settings in the account's language.
_TAKEOUT_SETTINGS = re.compile(
    r"(?:^|/)(?:takeout[^/]*|user settings|ユーザー設定)/.*\.(?:json|html|xml)\Z", re.I
)
# Windows forbids the colon, so programs and copies there put another character in its place.
_MAILDIR_FLAGS = re.compile("[:;!_\uf022\uf03a]2,([A-Za-z]*)\\Z")
MAILDIR_FOLDERS = ("cur", "new", "tmp")


@dataclass(frozen=True)
class Place:
    """`parts` runs from the name of the path that the user gave down to the file's own."""

    name: str
    parts: tuple[str, ...]
    in_maildir: bool = False
    # How many leading parts only wrap the mail: an unknown name there is not a folder of the user's.
    wrappers: int = 1

    @property
    def is_one_message(self) -> bool:
        file_name = self.parts[-1]
        return (
            self.in_maildir
            or file_name.lower().endswith((".eml", ".emlx"))
            or bool(_MAILDIR_FLAGS.search(file_name))
        )

    @property
    def is_housekeeping(self) -> bool:
        """Whether the name is one that a mail program or the system gives to a file of its own."""
        if _TAKEOUT_SETTINGS.search("/".join(self.parts)):
            return True
        return _HOUSEKEEPING.match(self.parts[-1]) is not None and not self.parts[-1].endswith(".eml")

    @property
    def may_be_empty_folder(self) -> bool:
        """A mail folder with nothing in it is an mbox of no bytes."""
        suffix = PurePath(self.parts[-1]).suffix
        return len(self.parts) > 1 and suffix in ("", ".mbox", ".bmf") and not self.is_one_message

    @property
    def is_read(self) -> bool | None:
        if flags := _MAILDIR_FLAGS.search(self.parts[-1]):
            return "S" in flags[1]
        return False if self.in_maildir else None

    @property
    def is_flagged_deleted(self) -> bool:
        flags = _MAILDIR_FLAGS.search(self.parts[-1])
        return bool(flags and "T" in flags[1])

    @property
    def is_trashed_as_message(self) -> bool:
        return self.is_flagged_deleted or is_trash_folder(self.parts[:-1])

    @property
    def is_trashed_as_mbox(self) -> bool:
        return is_trash_folder(self.parts)

    @property
    def label_as_message(self) -> str | None:
        folders = self.parts[:-1]
        return folder_label(folders, self.in_maildir or len(folders) > self.wrappers)

    @property
    def label_as_mbox(self) -> str | None:
        return folder_label(self.parts, is_mail_folder=True)


def is_hidden(name: str) -> bool:
    return _HIDDEN.match(name) is not None


def is_maildir(subfolders: Container[str]) -> bool:
    # Copies and zips often drop empty folders, so not all three need be there.
    return "cur" in subfolders or ("new" in subfolders and "tmp" in subfolders)


def decode_name(name: bytes) -> str:
    """File names state no encoding: Japanese Windows writes cp932, and other systems UTF-8."""
    for encoding in ("utf-8", "cp932"):
        with suppress(UnicodeDecodeError):
            return name.decode(encoding)
    return name.decode("cp437")


def shown(path: str | os.PathLike[str]) -> str:
    """A path as text that can be printed and stored, whatever bytes it is made of."""
    return "/".join(decode_name(part) for part in os.fsencode(path).split(b"/"))
