"""Reads what has changed on the server. It selects folders read-only and peeks, so it changes nothing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from mailfilter.imap.folders import CATEGORY_ROLES, Role
from mailfilter.imap.meaning import Meaning, Use, meaning_of
from mailfilter.imap.selected import Selected
from mailfilter.models import MailAccount, RemoteFolder
from mailfilter.triage.sync import departures, first_sync, incoming, mirroring, progress, unfetched
from mailfilter.triage.sync.copies import FetchedMessage, copies_in, originals_of

from .all_mail import archived_among
from .fetching import DROPS, DroppedOnMessage, Fetcher, Listed
from .flags import FlagWatcher
from .listing import refresh_folders

RECENT = 500
"""How many of a folder's newest messages are learned from at first."""
ASKED_EVERY_ROUND = (Role.INBOX, Role.JUNK, Role.TRASH, Role.SENT, *CATEGORY_ROLES)
OTHERS_A_ROUND = 2
"""The other folders take turns, as a mailbox may have hundreds."""
_READING_ORDER = [Use.BIN, Use.INBOX, Use.CATEGORY, Use.JUNK, Use.PAIRED, Use.OTHER]
"""The first folder in which a message turns up counts as its move, and a move to a bin teaches nothing."""

Originals = Mapping[int, list[int]]
"""UIDs, by their folder's id."""


class Puller:
    def __init__(self, client: IMAPClient, account: MailAccount) -> None:
        self._client, self._account = client, account
        self._flags = FlagWatcher()
        self._last_status: dict[int, object] = {}
        self._passed_over: set[int | None] = set()
        self._turn = 0

    def pull(self, also: Collection[int] = ()) -> None:
        """`also` has the ids of folders to look at out of turn."""
        has_news = self._read_folders(also)
        if missing := departures.unexplained(self._account):
            # It may have been moved to a folder just after we looked there.
            self._read_folders(also)
        if has_news or missing:
            mirroring.adopt_spares(self._account.pk)
        incoming.follow_moves(self._account)
        if missing:
            self._settle([copy.pk for copy in missing])
        else:
            unfetched.forget_folder(self._account, None)

    def _read_folders(self, also: Collection[int]) -> bool:
        """Returns whether anything had changed."""
        remotes = refresh_folders(self._client, self._account)
        self._passed_over = unfetched.paused_folders(self._account)
        if unlearned := [one for one in remotes if one.needs_learning and one.role != Role.SENT]:
            self._learn(unlearned)
        # Departures first, so that a move is seen as one whichever way it went.
        in_turn = self._in_turn(remotes, also)
        changed = self._note_departures(in_turn)
        if departures.unexplained(self._account):
            changed |= self._note_departures([remote for remote in remotes if remote not in in_turn])
        # Sent mail before new mail is judged, as that may be a reply.
        in_order = sorted(changed, key=lambda one: (one.role != Role.SENT, _READING_ORDER.index(one.use)))
        for remote in self._readable(in_order):
            with self._skipping(remote):
                self._take_arrivals(remote)
                self._last_status[remote.pk] = changed[remote]
                unfetched.forget_folder(self._account, remote)
        due = unfetched.folders_with_due_messages(self._account)
        for remote in self._readable([remote for remote in remotes if remote.pk in due]):
            with self._skipping(remote):
                self._try_again(remote)
        return bool(changed or due)

    def _in_turn(self, remotes: Sequence[RemoteFolder], also: Collection[int]) -> list[RemoteFolder]:
        others = [remote.pk for remote in remotes if remote.role not in ASKED_EVERY_ROUND]
        self._turn = self._turn + OTHERS_A_ROUND if self._turn + OTHERS_A_ROUND < len(others) else 0
        resting = set(others) - {*also, *others[self._turn : self._turn + OTHERS_A_ROUND]}
        return [one for one in remotes if one.pk not in resting or one.pk not in self._last_status]

    def _note_departures(self, remotes: Sequence[RemoteFolder]) -> dict[RemoteFolder, object]:
        """Returns the folders that have changed."""
        changed = self._changed(remotes)
        for remote in self._readable(list(changed)):
            # Until its arrivals are read too, it is asked in every round.
            self._last_status.pop(remote.pk, None)
            if remote.role != Role.SENT:
                with self._skipping(remote):
                    self._flags.check(remote, self._open(remote))
        return changed

    def _readable(self, remotes: Sequence[RemoteFolder]) -> Iterator[RemoteFolder]:
        return (remote for remote in remotes if remote.pk not in self._passed_over)

    @contextmanager
    def _skipping(self, remote: RemoteFolder | None) -> Iterator[None]:
        """A folder that fails is left out of the rest of the round. None stands for All Mail."""
        try:
            yield
        except (IMAPClientError, OSError) as error:
            if isinstance(error, DroppedOnMessage) or (remote and remote.role == Role.INBOX):
                raise
            unfetched.note_folder(self._account, remote, has_dropped=isinstance(error, DROPS))
            if isinstance(error, DROPS):
                raise
            self._passed_over |= {remote.pk if remote else None}
            if remote:
                self._last_status.pop(remote.pk, None)
                if remote.role == Role.SENT and remote.needs_learning:
                    progress.put_off_sent(remote)

    def _changed(self, remotes: Sequence[RemoteFolder]) -> dict[RemoteFolder, object]:
        """With the status of each, to be remembered once it has been read."""
        asked = ["UIDVALIDITY", "UIDNEXT", "MESSAGES", "UNSEEN"]
        if self._client.has_capability("CONDSTORE"):
            asked.append("HIGHESTMODSEQ")
        # The status of the selected folder may be as old as its selection, so that is made afresh.
        inbox = Selected(self._client, "INBOX")
        changed: dict[RemoteFolder, object] = {}
        for remote in self._readable(remotes):
            with self._skipping(remote):
                status = self._client.folder_status(remote.name, asked)
                is_inbox = remote.role == Role.INBOX
                is_behind = is_inbox and (
                    inbox.uid_validity != remote.uid_validity or inbox.newest_uid > remote.last_uid
                )
                if status != self._last_status.get(remote.pk) or remote.needs_learning or is_behind:
                    changed[remote] = status
                elif is_inbox and not status.get(b"HIGHESTMODSEQ"):
                    self._flags.check_next_page(remote, inbox)
        return changed

    def _open(self, remote: RemoteFolder) -> Selected:
        folder = Selected(self._client, remote.name)
        if remote.uid_validity != folder.uid_validity:
            has_synced = self._account.last_synced_at is not None
            progress.start_numbering(remote, folder.uid_validity, folder.newest_uid, has_synced=has_synced)
        return folder

    def _learn(self, remotes: Sequence[RemoteFolder]) -> None:
        recent, learned = {}, []
        for remote in self._readable(remotes):
            with self._skipping(remote):
                recent[remote] = self._open(remote).newest(RECENT)
                progress.start_learning(remote, len(recent[remote]))
        for remote, uids in recent.items():
            with self._skipping(remote):
                self._learn_folder(remote, uids)
                learned.append(remote)
        if learned:
            first_sync.finish_learning(self._account.owner_id, sum(len(recent[one]) for one in learned))
        for remote in learned:
            progress.end_learning(remote)

    def _learn_folder(self, remote: RemoteFolder, uids: Sequence[int]) -> None:
        fetcher = Fetcher(self._client, remote, self._open(remote), is_learning=True)
        if not remote.folder_id:
            # In the Inbox, what has come since the account was added is new mail, and is judged.
            done = set(
                remote.copies.filter(uid__among=uids).exclude(message=None).values_list("uid", flat=True)
            )
            last_uid = max(remote.last_uid, remote.renumbered_through)
            uids = [uid for uid in uids if uid <= last_uid and uid not in done]
        wanted = unfetched.without_set_aside(remote, uids)
        left = len(wanted)
        for batch in fetcher.batches(wanted):
            self._learn_batch(remote, fetcher, batch)
            left -= len(batch)
            progress.note_left_to_learn(remote, left)

    def _learn_batch(self, remote: RemoteFolder, fetcher: Fetcher, batch: Sequence[Listed]) -> None:
        with fetcher.download(batch) as download:
            download.give_to(partial(first_sync.learn_from, remote))

    def _take_arrivals(self, remote: RemoteFolder) -> None:
        numbering = remote.uid_validity
        folder = self._open(remote)
        if remote.role == Role.SENT and (remote.needs_learning or remote.uid_validity != numbering):
            progress.start_sent_before(remote, folder.newest(RECENT))
        # Our own moves are known already where the server told us their UIDs.
        ours = set(remote.copies.filter(uid__gt=remote.last_uid).values_list("uid", flat=True))
        uids = [uid for uid in folder.after(remote.last_uid) if uid not in ours]
        fetcher = Fetcher(self._client, remote, folder)
        for batch in fetcher.batches(unfetched.without_set_aside(remote, uids)):
            self._take(remote, fetcher, batch)
        # Past mail that is deleted or set aside too, or it would look like news for ever.
        progress.advance(remote, folder.newest_uid)

    def _take(self, remote: RemoteFolder, fetcher: Fetcher, batch: Sequence[Listed]) -> None:
        if remote.role == Role.SENT:
            with fetcher.download(batch) as download:
                download.give_to(lambda fetched: progress.take_sent(remote, fetched, batch[-1].uid))
            return
        known = copies_in(self._account.pk).filter(size__among=[one.size for one in batch])
        sizes = set(known.values_list("size", flat=True))
        wanted = [
            one
            for one in batch
            if one.size in sizes
            or meaning_of(mirroring.sighting(remote, one.uid, one.delivered_at)) != Meaning.NOTHING
        ]

        def take(fetched_messages: Sequence[FetchedMessage]) -> None:
            for fetched in fetched_messages:
                progress.take_arrival(remote, fetched)

        def take_unless_copied(fetched_messages: Sequence[FetchedMessage]) -> Originals:
            if not (originals := originals_of(remote, fetched_messages)):
                take(fetched_messages)
            return originals

        with fetcher.download(wanted) as download:
            if originals := download.give_to(take_unless_copied):
                self._check_originals(remote, originals)
                download.give_to(take)
        progress.advance(remote, batch[-1].uid)

    def _check_originals(self, remote: RemoteFolder, originals: Originals) -> None:
        """A move differs from a copy only in that the original is gone, and it may have gone just now."""
        for source in self._readable(list(self._account.remote_folders.filter(pk__among=originals))):
            with self._skipping(source):
                folder = Selected(self._client, source.name)
                if folder.uid_validity == source.uid_validity:
                    self._flags.check_uids(source, folder, originals[source.pk])
        if Selected(self._client, remote.name).uid_validity != remote.uid_validity:
            raise IMAPClientError("The folder was replaced while it was read.")

    def _try_again(self, remote: RemoteFolder) -> None:
        """One at a time, so that only the message at fault fails again."""
        folder = self._open(remote)
        for message in unfetched.due_in(remote):
            fetcher = Fetcher(self._client, remote, folder, is_learning=message.is_learning)
            for batch in fetcher.batches([message.uid]):
                if message.is_learning:
                    self._learn_batch(remote, fetcher, batch)
                else:
                    self._take(remote, fetcher, batch)
            if not fetcher.has_failed:
                unfetched.forget_message(message)

    def _settle(self, copy_ids: Sequence[int]) -> None:
        missing = [copy for copy in departures.unexplained(self._account) if copy.pk in copy_ids]
        if missing and None not in self._passed_over:
            with self._skipping(None):
                departures.settle(self._account, missing, archived_among(self._client, missing))
                unfetched.forget_folder(self._account, None)
