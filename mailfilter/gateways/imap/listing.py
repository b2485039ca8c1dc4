"""Brings the record of an account's folders up to date, and follows those that were renamed."""

from collections import Counter

from imapclient import IMAPClient

from mailfilter.imap.folders import Listing, Role, list_folders, unless_refused
from mailfilter.models import MailAccount, RemoteFolder
from mailfilter.triage.sync.remote_folders import note_folders, note_renamed

COMPARED = 20
"""How many of a folder's messages are looked for under its new name."""


def refresh_folders(client: IMAPClient, account: MailAccount) -> list[RemoteFolder]:
    listing = list_folders(client)
    known = list(account.remote_folders.all())
    if any(remote.name not in listing for remote in known):
        _follow_renames(client, account, known, listing)
    return note_folders(account, listing)


def _follow_renames(
    client: IMAPClient, account: MailAccount, known: list[RemoteFolder], listing: Listing
) -> None:
    """IMAP tells of no rename, but most servers let the folder keep its UIDVALIDITY and its UIDs."""
    # Mail programs delete a folder by moving it into Trash.
    trashes = tuple(remote.name + listing.delimiter for remote in known if remote.role == Role.TRASH)
    validities = {}
    for name in listing.keys() - {remote.name for remote in known}:
        if not name.startswith(trashes):
            with unless_refused():
                validities[name] = client.folder_status(name, ["UIDVALIDITY"]).get(b"UIDVALIDITY")
    uses = Counter(remote.uid_validity for remote in known)
    for remote in known:
        if remote.name in listing or remote.uid_validity is None:
            continue
        names = [
            name
            for name, validity in validities.items()
            if validity == remote.uid_validity
            and (remote.is_shared or name not in listing.shared)
            and _holds_its_mail(client, name, remote, if_empty=uses[validity] == 1)
        ]
        if len(names) == 1:
            note_renamed(account, remote, names[0])
            del validities[names[0]]


def _holds_its_mail(client: IMAPClient, name: str, remote: RemoteFolder, *, if_empty: bool) -> bool:
    """Some servers give every folder the same UIDVALIDITY, so that alone proves nothing."""
    sizes = dict(remote.copies.exclude(uid=None).order_by("-uid").values_list("uid", "size")[:COMPARED])
    if not sizes:
        return if_empty
    found = {}
    with unless_refused():
        client.select_folder(name, readonly=True)
        found = client.fetch(list(sizes), ["RFC822.SIZE"])
    return bool(found) and all(item.get(b"RFC822.SIZE") == sizes.get(uid) for uid, item in found.items())
