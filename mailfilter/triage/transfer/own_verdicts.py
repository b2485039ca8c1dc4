"""Telling the mail that the filter itself sorted into a folder. An import must not learn from that."""

from collections.abc import Collection

from mailfilter.mail.stamping import stamped_verdict, suggests_folder
from mailfilter.models import Door, FormerCopy, Label, MailImport, Message, Place, RemoteCopy


class OwnVerdicts:
    """For one batch of an import."""

    def __init__(
        self, mail_import: MailImport, digests: Collection[str], met_before: Collection[str]
    ) -> None:
        """`met_before` are the digests that the import's earlier batches brought."""
        owner_id, self._met_before = mail_import.owner_id, met_before
        stored = Message.objects.filter(owner_id=owner_id, digest__among=digests).select_related("folder")
        self._stored = {message.digest: message for message in stored}
        # Spam expires here, and may still be in Junk on a connected server.
        synced = RemoteCopy.objects.filter(remote_folder__account__owner_id=owner_id, agreed_place=Place.SPAM)
        self._once_synced = {
            digest
            for rows in (synced, FormerCopy.objects.filter(owner_id=owner_id))
            for digest in rows.filter(digest__among=digests).values_list("digest", flat=True)
        }

    def explain(self, digest: str, raw: bytes, label: str, folder: str) -> bool:
        """Whether the message has this label only because of us. `folder` is empty for an inbox or Junk."""
        message = self._stored.get(digest)
        if message and digest in self._met_before:
            if message.label:
                return False  # Spam must win over the label that another copy gave it.
            if message.place == Place.SPAM and self._sorted(digest, raw, Label.SPAM, ""):
                return True  # The copy in Junk taught nothing, and one that the move left behind must not.
        return self._sorted(digest, raw, label, "" if label == Label.SPAM else folder)

    def _sorted(self, digest: str, raw: bytes, label: str, folder: str) -> bool:
        if suggests_folder(raw, folder) if folder else stamped_verdict(raw) == label:
            return True
        if not (message := self._stored.get(digest)):
            return label == Label.SPAM and digest in self._once_synced
        # Imported mail was in its folder before the filter saw it.
        if message.is_placed or message.door == Door.IMPORT or message.verdict != label:
            return False
        return folder.lower() in ("", message.folder.name.lower() if message.folder else message.category)
