"""Sends the changes made here to the server. It runs only just after a pull, so the UIDs are fresh."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet
from imapclient import DELETED, SEEN, IMAPClient

from mailfilter.imap.folders import Role, create_folder
from mailfilter.models import Folder, MailAccount, Message, Place, RemoteCopy, RemoteFolder
from mailfilter.triage import outgoing
from mailfilter.triage.mirroring import place_of

BATCH = 200

_ROLES: dict[str, Role] = {Place.SPAM: Role.JUNK, Place.TRASH: Role.TRASH, Place.ARCHIVE: Role.ARCHIVE}
_NEW_NAMES = {Role.JUNK: "Junk", Role.TRASH: "Trash", Role.ARCHIVE: "Archive"}


class Pusher:
    def __init__(self, client: IMAPClient, account: MailAccount) -> None:
        self._client, self._account = client, account
        self._targets: dict[tuple[str, int | None], RemoteFolder] = {}

    def push(self) -> None:
        for copies in self._by_folder(list(outgoing.left_behind(self._account))):
            self._remove_originals(copies)
            _rows(copies).delete()
        for is_read in (True, False):
            for copies in self._by_folder(
                list(outgoing.pending_flags(self._account).filter(message__is_read=is_read))
            ):
                store = self._client.add_flags if is_read else self._client.remove_flags
                store(_uids(copies), [SEEN], silent=True)
                _rows(copies).update(is_seen=is_read, agreed_read=is_read)
        moves = defaultdict(list)
        for copy in outgoing.pending_moves(self._account):
            if copy.message:
                moves[self._target(copy.message)].append(copy)
        for target, moving in moves.items():
            place, folder_id = place_of(target)
            there = [copy for copy in moving if copy.remote_folder_id == target.pk]
            _rows(there).update(agreed_place=place, agreed_folder_id=folder_id)
            for copies in self._by_folder([copy for copy in moving if copy.remote_folder_id != target.pk]):
                self._move(copies, target)

    def _by_folder(self, copies: Sequence[RemoteCopy]) -> Iterator[list[RemoteCopy]]:
        """Batches of copies, each with its folder selected."""
        grouped = defaultdict(list)
        for copy in copies:
            grouped[copy.remote_folder].append(copy)
        for remote, group in grouped.items():
            if self._client.select_folder(remote.name)[b"UIDVALIDITY"] == remote.uid_validity:
                yield from (group[start : start + BATCH] for start in range(0, len(group), BATCH))

    def _move(self, copies: list[RemoteCopy], target: RemoteFolder) -> None:
        # Noted first: wherever this is cut off, the next pull knows the arrival for our own.
        _rows(copies).update(moving_to=target)
        if self._client.has_capability("MOVE"):
            self._client.move(_uids(copies), target.name)
        else:
            self._client.copy(_uids(copies), target.name)
            self._remove_originals(copies)

    def _remove_originals(self, copies: list[RemoteCopy]) -> None:
        self._client.add_flags(_uids(copies), [DELETED], silent=True)
        # Plain EXPUNGE would destroy what other programs have marked, so without UIDPLUS these stay marked.
        if self._client.has_capability("UIDPLUS"):
            self._client.uid_expunge(_uids(copies))

    def _target(self, message: Message) -> RemoteFolder:
        key = message.place, message.folder_id
        if key not in self._targets:
            self._targets[key] = self._find_or_make(_ROLES.get(message.place, Role.INBOX), message.folder)
        return self._targets[key]

    def _find_or_make(self, role: Role, folder: Folder | None) -> RemoteFolder:
        remotes = self._account.remote_folders.order_by("rank")
        if found := (remotes.filter(folder=folder) if folder else remotes.filter(role=role)).first():
            return found
        name = create_folder(self._client, folder.name if folder else _NEW_NAMES[role])
        defaults = {"role": Role.OTHER if folder else role}
        remote, _is_new = remotes.get_or_create(account=self._account, name=name, defaults=defaults)
        if folder and remote.role == Role.OTHER and remote.folder is None:
            remote.folder = folder
            remote.save(update_fields=["folder"])
        return remote


def _uids(copies: Sequence[RemoteCopy]) -> list[int | None]:
    return [copy.uid for copy in copies]


def _rows(copies: Sequence[RemoteCopy]) -> QuerySet[RemoteCopy]:
    return RemoteCopy.objects.filter(pk__among=[copy.pk for copy in copies])
