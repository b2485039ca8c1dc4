"""Learning from the mail that a server's folder held before we watched it."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F, Q

from mailfilter.imap.folders import Listing, Role
from mailfilter.mail.stamping import stamped_verdict, suggests_folder
from mailfilter.models import (
    ClassifierKind,
    Door,
    FeedbackKind,
    Folder,
    FormerCopy,
    Label,
    Lesson,
    MailAccount,
    Message,
    Place,
    RemoteCopy,
    RemoteFolder,
)
from mailfilter.models.mail_accounts import Absence

from ..classifier.counts import classifier_of
from ..classifier.learning import learn_all
from ..classifier.rebuilding import mixing_in
from ..core.jobs import finish
from ..core.locks import lock_model_and_mail
from ..mailbox import correcting
from ..mailbox.receiving import receive_all
from .copies import PUT_AWAY, FetchedMessage, copies_in, place_here, place_of, recognise_all, record_copy
from .mirroring import list_as_found, observe
from .remote_folders import note_folders


@transaction.atomic
def learn_from(remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage]) -> None:
    """Take mail that was in a folder before we watched it as labelled by being there.

    Mail that we know keeps its standing: the filter may have put it there, or have been about to move it.
    """
    owner, is_junk = remote.account.owner, remote.role == Role.JUNK
    lock_model_and_mail(owner.pk)
    fetched_messages = recognise_all(owner.pk, fetched_messages)
    renumbered = copies_in(remote.account_id).filter(
        absence=Absence.RENUMBERED, digest__among=[one.mail.digest for one in fetched_messages]
    )
    seen_before = set(renumbered.values_list("digest", flat=True))
    for fetched in fetched_messages:
        if fetched.mail.digest in seen_before:
            observe(remote, fetched)
    fetched_messages = [one for one in fetched_messages if one.mail.digest not in seen_before]
    known = _known(remote, [fetched.mail.digest for fetched in fetched_messages])
    label = Label.SPAM if is_junk else Label.HAM
    # It is there because the mail server followed our verdict.
    known |= {
        one.mail.digest
        for one in fetched_messages
        if _follows_our_suggestion(remote, one)
        or (stamped_verdict(one.mail.raw) == label and not remote.folder_id)
    }
    arrivals = [
        replace(fetched.arrival_in(remote), label="" if fetched.mail.digest in known else label)
        for fetched in fetched_messages
    ]
    receipts = receive_all(owner, arrivals, Door.IMAP, label_kind=FeedbackKind.FIRST_SYNC)
    if remote.folder:
        _file(remote, remote.folder, [one.message for one in receipts if one.message.digest not in known])
    for fetched, receipt in zip(fetched_messages, receipts, strict=True):
        message = receipt.message
        is_filtered = is_junk or _follows_our_suggestion(remote, fetched)
        if is_filtered and receipt.is_new and not (message.label or message.is_sent):
            list_as_found(message, remote)
        # Pairing a folder moves nothing on the server, and connecting takes nothing out of Junk.
        stays = remote.folder_id is not None or is_junk or message.place in PUT_AWAY
        record_copy(remote, fetched, message, place_here(message) if stays else place_of(remote))


@transaction.atomic
def start_over(account: MailAccount, listing: Listing) -> None:
    """The account now leads to another mailbox, which is read as a new one is."""
    remember_unlabelled(account)
    note_folders(account, listing)
    # Another server may give the same numbers to other mail. No server's UIDVALIDITY is 0.
    account.remote_folders.update(uid_validity=0)
    read = Q(role__in=[Role.INBOX, Role.JUNK]) | Q(folder__isnull=False)
    account.remote_folders.filter(read).update(needs_learning=True)
    MailAccount.objects.filter(pk=account.pk, revision=account.revision).update(is_another_mailbox=False)
    account.is_another_mailbox = False


def remember_unlabelled(account: MailAccount) -> None:
    """Before an account is removed. Spam expires here, and may still be in Junk on reconnecting."""
    taught = Lesson.objects.filter(classifier__owner_id=account.owner_id).values("digest")
    copies = copies_in(account.pk).filter(uid__isnull=False).exclude(digest__in=taught)
    FormerCopy.objects.bulk_create(
        (
            FormerCopy(owner_id=account.owner_id, digest=one)
            for one in copies.values_list("digest", flat=True)
        ),
        batch_size=1000,
        ignore_conflicts=True,
    )


def finish_learning(owner_id: int, number: int) -> None:
    learn_all(owner_id)
    for kind in ClassifierKind:
        finish(mixing_in(classifier_of(owner_id, kind).pk, number))


def _follows_our_suggestion(remote: RemoteFolder, fetched: FetchedMessage) -> bool:
    """Then the mail server's rule may have filed it by our own word."""
    return remote.folder is not None and suggests_folder(fetched.mail.raw, remote.folder.name)


def _known(remote: RemoteFolder, digests: Sequence[str]) -> set[str]:
    owner_id = remote.account.owner_id
    stored = Message.objects.filter(owner_id=owner_id, digest__among=digests)
    if remote.folder_id:
        # Pairing is the user's word on the folder's mail, but for what the filter filed there.
        return set(stored.filter(folder=remote.folder_id, folder_label="").values_list("digest", flat=True))
    taught = Lesson.objects.filter(classifier__owner_id=owner_id, digest__among=digests)
    former = FormerCopy.objects.filter(owner_id=owner_id, digest__among=digests)
    return {digest for rows in (stored, taught, former) for digest in rows.values_list("digest", flat=True)}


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
