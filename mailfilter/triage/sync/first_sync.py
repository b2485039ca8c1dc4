"""Learning from the mail that a server's folder held before we watched it."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F, Q

from mailfilter import policy
from mailfilter.bayes import TokenCounts
from mailfilter.deciding import decide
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

from ..classifier.context import load_context
from ..classifier.counts import classifier_of
from ..classifier.learning import learn_all
from ..classifier.reading import Incoming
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
    What looks like spam, outside Junk, is left for the user to label.
    """
    owner, is_junk = remote.account.owner, remote.role == Role.JUNK
    lock_model_and_mail(owner.pk)
    fetched_messages = _without_renumbered(remote, recognise_all(owner.pk, fetched_messages))
    label = Label.SPAM if is_junk else Label.HAM
    known = _known(remote, [one.mail.digest for one in fetched_messages])
    known |= {one.mail.digest for one in fetched_messages if _follows_our_word(remote, one, label)}
    unknown = [one.mail for one in fetched_messages if one.mail.digest not in known]
    doubted = set() if is_junk else _like_spam(owner.pk, unknown)
    untaught = known | doubted
    arrivals = [
        replace(fetched.arrival_in(remote), label="" if fetched.mail.digest in untaught else label)
        for fetched in fetched_messages
    ]
    receipts = receive_all(owner, arrivals, Door.IMAP, label_kind=FeedbackKind.FIRST_SYNC)
    if remote.folder:
        _file(remote, remote.folder, [one.message for one in receipts if one.message.digest not in untaught])
    for fetched, receipt in zip(fetched_messages, receipts, strict=True):
        message = receipt.message
        if receipt.is_new and not (message.label or message.is_sent):
            if remote.role != Role.INBOX:
                list_as_found(message, remote)
            elif message.digest in doubted:
                list_as_found(message, remote, Place.UNSURE)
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


def _without_renumbered(
    remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage]
) -> list[FetchedMessage]:
    """Mail that the account held under other UIDs is only matched with its copies."""
    copies = copies_in(remote.account_id).filter(digest__among=[one.mail.digest for one in fetched_messages])
    digests = set(copies.filter(absence=Absence.RENUMBERED).values_list("digest", flat=True))
    for fetched in fetched_messages:
        if fetched.mail.digest in digests:
            observe(remote, fetched)
    return [one for one in fetched_messages if one.mail.digest not in digests]


def _follows_our_word(remote: RemoteFolder, fetched: FetchedMessage, label: str) -> bool:
    """Whether the mail server may have put it there by our own verdict or suggestion."""
    raw = fetched.mail.raw
    return suggests_folder(raw, remote.folder.name) if remote.folder else stamped_verdict(raw) == label


def _like_spam(owner_id: int, mails: Sequence[Incoming]) -> set[str]:
    """The starter is also asked alone, as the user's model is just now learning that such mail is good."""
    good = Message.objects.filter(
        owner_id=owner_id, label=Label.HAM, digest__among=[one.digest for one in mails]
    )
    labelled = set(good.values_list("digest", flat=True))
    mails = [mail for mail in mails if mail.digest not in labelled]
    context = load_context(owner_id, mails, with_folders=False)
    untaught = replace(context, model=policy.spam_model(TokenCounts()).advised_by(*context.model.advisers))
    return {
        mail.digest
        for mail in mails
        if decide(mail, context).verdict == policy.SPAM
        or ((alone := decide(mail, untaught)).log_odds > 0 and alone.verdict != policy.HAM)
    }


def _known(remote: RemoteFolder, digests: Sequence[str]) -> set[str]:
    owner_id = remote.account.owner_id
    stored = Message.objects.filter(owner_id=owner_id, digest__among=digests)
    if remote.folder_id:
        # Pairing is the user's word on the folder's mail, but for spam and what the filter filed there.
        settled = Q(folder=remote.folder_id, folder_label="") | Q(label=Label.SPAM)
        return set(stored.filter(settled).values_list("digest", flat=True))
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
