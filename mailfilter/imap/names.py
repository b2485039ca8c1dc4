"""Folders' names as a server spells them, and whose namespace (RFC 2342) each is in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

from imapclient import IMAPClient, imap_utf7

_CONTROL = re.compile(rb"[\x00-\x1f]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class ListedFolder(NamedTuple):
    name: str
    flags: frozenset[bytes]
    delimiter: str


def listed_folders(client: IMAPClient) -> list[ListedFolder]:
    """A name that is not in modified UTF-7, such as a raw `R&D`, is from now on sent back as it came."""
    client.folder_encode = False
    try:
        rows = client.list_folders()
    finally:
        client.folder_encode = True
    folders: dict[str, ListedFolder] = {}
    raw_names: dict[str, bytes] = {}
    for flags, delimiter, given in rows:
        raw = given if isinstance(given, bytes) else str(given).encode()
        name = _decoded(raw)
        if name is None:
            name = raw.decode(errors="replace")
            # A line break in a name would end the command that carries it.
            if name in folders or _CONTROL.search(raw):
                continue
            raw_names[name] = raw
        else:
            raw_names.pop(name, None)
        lowered = frozenset(flag.lower() for flag in flags)
        folders[name] = ListedFolder(name, lowered, (delimiter or b"").decode(errors="replace"))
    # IMAPClient can only encode every name or none.
    client._normalise_folder = partial(_quoted, raw_names)
    return list(folders.values())


def _decoded(raw: bytes) -> str | None:
    with suppress(ValueError):
        name: str = imap_utf7.decode(raw)
        if imap_utf7.encode(name) == raw and not _UNSTORABLE.search(name):
            return name
    return None


def _quoted(raw_names: dict[str, bytes], name: str) -> bytes:
    raw: bytes = raw_names.get(name) or imap_utf7.encode(name)
    return b'"%s"' % raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


@dataclass(frozen=True, slots=True)
class Namespaces:
    personal: tuple[str, ...]
    """Prefixes. New folders go under the first."""
    foreign: tuple[str, ...]
    delimiter: str

    @classmethod
    def of(cls, client: IMAPClient, listed: Sequence[ListedFolder]) -> Self:
        if client.has_capability("NAMESPACE") and (spaces := client.namespace()).personal:
            foreign = [*(spaces.other or ()), *(spaces.shared or ())]
            return cls(
                tuple(prefix for prefix, _ in spaces.personal),
                tuple(prefix for prefix, _ in foreign),
                spaces.personal[0][1] or "/",
            )
        delimiter = next((one.delimiter for one in listed if one.delimiter), "/")
        names, inbox = [one.name for one in listed if one.name.upper() != "INBOX"], f"INBOX{delimiter}"
        is_all_under_inbox = names and all(name.startswith(inbox) for name in names)
        # By convention, "#" opens another namespace and "~" another user's home (RFC 9051, 5.1.2).
        return cls((inbox if is_all_under_inbox else "",), ("#", "~"), delimiter)

    def is_own(self, name: str) -> bool:
        """The longest prefix decides, as either kind may be empty."""

        def longest(prefixes: Sequence[str]) -> int:
            return max((len(one) for one in prefixes if (name + self.delimiter).startswith(one)), default=-1)

        return longest(self.personal) >= max(longest(self.foreign), 0)

    def top_level(self, name: str) -> str:
        """Its name without the prefix, or nothing if it lies deeper."""
        rest = name.removeprefix(self.personal[0])
        return rest if name.startswith(self.personal[0]) and self.delimiter not in rest else ""

    def full_name(self, name: str) -> str:
        return self.personal[0] + name.replace(self.delimiter, "-")
