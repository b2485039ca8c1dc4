"""Gmail archives a message by taking its Inbox label away, and it is then only in the `\\All` folder."""

import re
from collections.abc import Sequence

from imapclient import IMAPClient

from mailfilter.imap.names import listed_folders
from mailfilter.imap.selected import Selected
from mailfilter.models import RemoteCopy
from mailfilter.triage.mailbox.sources import known_digest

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
    bodies = (client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]") for uid in alike)
    return any(raw and known_digest(copy.message.owner_id, raw) == copy.digest for raw in bodies)
