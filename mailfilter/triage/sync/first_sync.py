"""Learning from the mail that a server's folder held before we watched it."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F

from mailfilter.imap.folders import Role
from mailfilter.models import (
    ClassifierKind,
    Door,
    FeedbackKind,
    Folder,
    Label,
    Message,
    Place,
    RemoteCopy,
    RemoteFolder,
)

from ..classifier.counts import classifier_of
from ..classifier.learning import learn_all
from ..classifier.rebuilding import mix_in_sorted_labels
from ..mailbox import correcting
from ..mailbox.receiving import receive_all
from .copies import PUT_AWAY, FetchedMessage, place_here, place_of, recognise_all, record_copy


@transaction.atomic
def learn_from(remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage]) -> None:
    """Take mail that was in a folder before we watched it as labelled by being there."""
    owner = remote.account.owner
    label = Label.SPAM if remote.role == Role.JUNK else Label.HAM
    fetched_messages = recognise_all(owner.pk, fetched_messages)
    arrivals = [replace(fetched.arrival_in(remote), label=label) for fetched in fetched_messages]
    receipts = receive_all(owner, arrivals, Door.IMAP, label_kind=FeedbackKind.FIRST_SYNC)
    messages = [receipt.message for receipt in receipts]
    if remote.folder:
        _file(remote, remote.folder, messages)
    for fetched, message in zip(fetched_messages, messages, strict=True):
        # Pairing a folder moves nothing on the server.
        stays = remote.folder_id is not None or message.place in PUT_AWAY
        record_copy(remote, fetched, message, place_here(message) if stays else place_of(remote))


def finish_learning(owner_id: int, number: int) -> None:
    learn_all(owner_id)
    for kind in ClassifierKind:
        mix_in_sorted_labels(classifier_of(owner_id, kind).pk, number)


def _file(remote: RemoteFolder, folder: Folder, messages: Sequence[Message]) -> None:
    """File what is not filed yet, or was filed by an earlier pairing of the server's folder."""
    copies = RemoteCopy.objects.filter(message__in=messages)
    paired = copies.filter(remote_folder=remote, agreed_folder_id=F("message__folder"))
    paired_ids = set(paired.values_list("message_id", flat=True))
    filed = [
        one for one in messages if one.label == Label.HAM and (not one.folder_label or one.pk in paired_ids)
    ]
    correcting.move(
        remote.account.owner, [one.pk for one in filed], folder, Door.IMAP, FeedbackKind.FIRST_SYNC
    )
    copies.filter(message__in=filed).update(agreed_place=Place.FOLDER, agreed_folder_id=folder.pk)
    for message in filed:
        message.place, message.folder = Place.FOLDER, folder
