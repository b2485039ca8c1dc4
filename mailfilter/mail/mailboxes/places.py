"""What a file's place in a folder tree says about it, on disk or in a zip alike."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate

from mailfilter.mail.mailboxes.folders import folder_label

_HOUSEKEEPING = re.compile(
    "|".join(
        translate(pattern)
        for patterns in [
            ".DS_Store ._* __MACOSX .localized Thumbs.db desktop.ini",
            "*.msf *.mozmsgs msgFilterRules.dat popstate.dat filterlog.html junklog.html",  # Thunderbird
            "table_of_contents Info.plist archive_browser.html",  # Apple Mail, Takeout
            "dovecot-* dovecot.* .dovecot.* subscriptions .subscriptions .imap maildirfolder maildirsize",
            "courierimap* courierpop3dsizelist .uidvalidity .mbsyncstate* .notmuch .mh_sequences",
            ".claws_* .sylpheed_* *.cmeta *.ibex.index*",
        ]
        for pattern in patterns.split()
    ),
    re.IGNORECASE,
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
        return self.in_maildir or file_name.lower().endswith(".eml") or bool(_MAILDIR_FLAGS.search(file_name))

    @property
    def is_read(self) -> bool | None:
        if flags := _MAILDIR_FLAGS.search(self.parts[-1]):
            return "S" in flags[1]
        return False if self.in_maildir else None

    @property
    def label_as_message(self) -> str | None:
        folders = self.parts[:-1]
        return folder_label(folders, self.in_maildir or len(folders) > self.wrappers)

    @property
    def label_as_mbox(self) -> str | None:
        return folder_label(self.parts, is_mail_folder=True)


def is_housekeeping(name: str) -> bool:
    """Whether a mail program or the system keeps this file or folder for itself."""
    if name.lower().endswith((".eml", ".mbox")):
        return name.startswith("._")
    return _HOUSEKEEPING.match(name) is not None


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
