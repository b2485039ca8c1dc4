"""Gmail archives a message by taking its Inbox label away, and it is then only in the `\\All` folder."""

import re
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile

from imapclient import IMAPClient

from mailfilter.imap.names import listed_folders
from mailfilter.imap.selected import Selected
from mailfilter.models import RemoteCopy
from mailfilter.triage.core.memory import limiting_large_mail, wait_for_room
from mailfilter.triage.mailbox.sources import known_digest

from .fetching import copy_in_pieces

CANDIDATES = 50
"""How many of the newest messages with the same Message-ID, or else the same size, are compared."""
_SEARCHABLE_ID = re.compile(r"[\w.@+=$/#&!~|^-]+", re.ASCII)


def archived_among(client: IMAPClient, copies: Sequence[RemoteCopy]) -> set[int]:
    """The ids of the copies whose message is in that folder, if the server has one."""
    names = [one.name for one in listed_folders(client) if b"\\all" in one.flags]
    if not names:
        return set()
    folder = Selected(client, names[0])
    return {copy.pk for copy in copies if _holds(client, folder, copy)}


def _holds(client: IMAPClient, folder: Selected, copy: RemoteCopy) -> bool:
    if copy.message is None:
        return False
    if has_id := _SEARCHABLE_ID.fullmatch(copy.message.message_id):
        found = folder.matching("UNDELETED", "HEADER", "Message-ID", copy.message.message_id)
    else:
        found = folder.matching("UNDELETED", "LARGER", str(copy.size - 1), "SMALLER", str(copy.size + 1))
    items = client.fetch(sorted(found)[-min(CANDIDATES, folder.page) :], ["RFC822.SIZE"])
    alike = [uid for uid, item in items.items() if item.get(b"RFC822.SIZE") == copy.size]
    if has_id:
        return bool(alike)
    return any(_digest_of(client, uid, copy.message.owner_id) == copy.digest for uid in alike)


def _digest_of(client: IMAPClient, uid: int, owner_id: int) -> str | None:
    with TemporaryFile() as file, limiting_large_mail():
        if not copy_in_pieces(partial(client.fetch, [uid]), file):
            return None
        wait_for_room(file.tell())
        file.seek(0)
        return known_digest(owner_id, file.read())
