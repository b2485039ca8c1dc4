"""Finds which of the copies that we know have been read, flagged, marked as deleted or expunged."""

from mailfilter.imap.selected import Selected
from mailfilter.models import RemoteFolder
from mailfilter.triage.core.batches import slices
from mailfilter.triage.sync import departures, mirroring
from mailfilter.triage.sync.copies import held_uids, newest_held_uid


class FlagWatcher:
    def __init__(self) -> None:
        self._checked: dict[int, Selected] = {}
        self._turn: dict[int, int] = {}

    def check(self, remote: RemoteFolder, folder: Selected) -> None:
        """Only what has changed since the last check, where the server can tell."""
        if oldest := held_uids(remote, 0, 1):
            earlier = self._checked.get(remote.pk)
            changed = earlier and folder.flags_changed_since(earlier, oldest[0], newest_held_uid(remote))
            if changed:
                departures.note_presence(remote, changed.present, changed.deleted, gone=())
                mirroring.note_reading(remote, changed.present, changed.unseen)
                mirroring.note_flagging(remote, changed.present, changed.flagged)
            else:
                after = max(0, folder.first_shown_uid() - 1)
                while after := self._check_page(remote, folder, after):
                    pass
        self._checked[remote.pk] = folder

    def check_next_page(self, remote: RemoteFolder, folder: Selected) -> None:
        """Without CONDSTORE, flags can change and leave a folder's counts as they were."""
        after = self._turn.get(remote.pk) or max(0, folder.first_shown_uid() - 1)
        self._turn[remote.pk] = self._check_page(remote, folder, after)

    def check_uids(self, remote: RemoteFolder, folder: Selected, uids: list[int]) -> None:
        for some in slices(uids, folder.page):
            flags = folder.flags_of(some)
            gone = set(some) - flags.present - flags.deleted
            departures.note_presence(remote, flags.present, flags.deleted, gone)
            mirroring.note_reading(remote, flags.present, flags.unseen)
            mirroring.note_flagging(remote, flags.present, flags.flagged)

    def _check_page(self, remote: RemoteFolder, folder: Selected, after: int) -> int:
        """Returns the UID after which the next page begins, or 0 at the end."""
        uids = held_uids(remote, after, folder.page)
        self.check_uids(remote, folder, uids)
        return uids[-1] if len(uids) == folder.page else 0
