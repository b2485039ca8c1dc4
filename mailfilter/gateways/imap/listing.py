"""Brings the record of an account's folders up to date, and follows those that were renamed."""

from collections import Counter

from imapclient import IMAPClient

from mailfilter.imap.folders import Listing, Role, list_folders
from mailfilter.imap.renames import COMPARED, Remembered, new_name_of, validities_of
from mailfilter.models import MailAccount, RemoteFolder
from mailfilter.triage.sync.first_sync import start_over
from mailfilter.triage.sync.remote_folders import note_folders, note_renamed


def refresh_folders(client: IMAPClient, account: MailAccount) -> list[RemoteFolder]:
    listing = list_folders(client)
    if account.is_another_mailbox:
        start_over(account, listing)
    known = list(account.remote_folders.all())
    if appeared := listing.keys() - {remote.name for remote in known}:
        _follow_renames(client, account, known, listing, appeared)
    return note_folders(account, listing)


def _follow_renames(
    client: IMAPClient, account: MailAccount, known: list[RemoteFolder], listing: Listing, appeared: set[str]
) -> None:
    uses = Counter(remote.uid_validity for remote in known)
    movable = [remote for remote in known if remote.role != Role.INBOX]
    # The old name may still be listed: a server can make a new Junk as soon as the old one is renamed.
    in_use = {remote.name for remote in movable if remote.role != Role.OTHER or remote.folder_id}
    now = validities_of(client, in_use & listing.keys())
    gone = [
        remote
        for remote in movable
        if remote.name not in listing or now.get(remote.name, remote.uid_validity) != remote.uid_validity
    ]
    new = validities_of(client, appeared if gone else ())
    # Those whose UIDVALIDITY has turned up choose first.
    for remote in sorted(gone, key=lambda remote: remote.uid_validity not in new.values()):
        if not remote.uid_validity:
            continue
        newest = remote.copies.exclude(uid=None).order_by("-uid")[:COMPARED]
        sizes = {copy.uid or 0: copy.size for copy in newest}
        folder = Remembered(remote.uid_validity, uses[remote.uid_validity] == 1, sizes)
        candidates = {name: new[name] for name in new if remote.is_shared or name not in listing.shared}
        if name := new_name_of(client, folder, candidates):
            note_renamed(account, remote, name, listing)
            del new[name]
