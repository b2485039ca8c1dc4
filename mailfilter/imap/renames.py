"""IMAP tells of no rename, so a folder is known under its new name by its UIDVALIDITY and its mail."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from imapclient import IMAPClient

from .folders import unless_refused
from .selected import Selected

COMPARED = 20
"""How many of a folder's newest messages are looked for under its new name."""


class Remembered(NamedTuple):
    uid_validity: int
    is_validity_unique: bool
    """Some servers give every folder the same one, and then it proves nothing."""
    sizes: Mapping[int, int]
    """Of its newest messages, by UID."""


def validities_of(client: IMAPClient, names: Collection[str]) -> dict[str, int]:
    validities = {}
    for name in names:
        with unless_refused():
            validities[name] = client.folder_status(name, ["UIDVALIDITY"]).get(b"UIDVALIDITY")
    return validities


def new_name_of(client: IMAPClient, folder: Remembered, candidates: Mapping[str, int]) -> str | None:
    """`candidates` are the names that have appeared, each with its UIDVALIDITY."""
    alike = [name for name, validity in candidates.items() if validity == folder.uid_validity]
    names = [name for name in alike if _has_its_uids(client, name, folder)]
    if not names and folder.sizes:
        names = [name for name in candidates if _has_its_mail(client, name, folder)]
    return names[0] if len(names) == 1 else None


def _has_its_uids(client: IMAPClient, name: str, folder: Remembered) -> bool:
    found = {}
    with unless_refused():
        Selected(client, name)
        found = _sizes(client, folder.sizes)
    return found.items() <= folder.sizes.items() if found else folder.is_validity_unique


def _has_its_mail(client: IMAPClient, name: str, folder: Remembered) -> bool:
    """For servers that number a renamed folder afresh. Most of its newest mail must be the same size."""
    found = {}
    with unless_refused():
        found = _sizes(client, Selected(client, name).newest(COMPARED))
    common = Counter(found.values()) & Counter(folder.sizes.values())
    return 2 * common.total() > max(len(found), len(folder.sizes))


def _sizes(client: IMAPClient, uids: Collection[int]) -> dict[int, int]:
    items = client.fetch(list(uids), ["RFC822.SIZE"])
    return {uid: item[b"RFC822.SIZE"] for uid, item in items.items() if b"RFC822.SIZE" in item}
