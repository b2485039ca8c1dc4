"""Moves that were made on the server, and have yet to be followed here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, QuerySet

from mailfilter.imap.meaning import CORRECTIONS, Meaning, Use
from mailfilter.models import Action, ActionKind, Door, Label, MailAccount, Message, RemoteCopy, RemoteFolder

from ..core.batches import slices
from ..core.bulk import BATCH_SIZE
from ..core.locks import lock_mail
from ..mailbox import correcting
from ..mailbox.standing import Standing
from .copies import PUT_AWAY, place_here, place_of

MOST_UNASKED = 10
"""More label changes than this in one round may be a script's or a slip, and wait for the user's word."""


def follow_moves(account: MailAccount) -> None:
    """At the end of a round. The moves into one folder are one action."""
    moves = RemoteCopy.objects.unfollowed().filter(remote_folder__in=account.remote_folders.all())
    copies = list(moves.filter(awaits_user=False).select_related("message", "remote_folder"))
    relabelling = {copy.pk: copy.message_id for copy in copies if _changes_a_label(copy)}
    if len(relabelling) > MOST_UNASKED:
        with transaction.atomic():
            # Placed, so that the filter does not move them meanwhile.
            change = lock_mail(account.owner_id)
            Message.objects.filter(pk__among=list(relabelling.values())).update(is_placed=True, change=change)
            RemoteCopy.objects.filter(pk__among=relabelling).update(awaits_user=True)
        copies = [copy for copy in copies if copy.pk not in relabelling]
    by_folder = defaultdict(list)
    for copy in copies:
        by_folder[copy.remote_folder].append(copy.pk)
    for remote, copy_ids in by_folder.items():
        _follow(remote, copy_ids, learns=True)


def waiting(account: MailAccount) -> list[tuple[RemoteFolder, int]]:
    """Each folder with the number of moves into it that wait for the user's word."""
    copies = RemoteCopy.objects.waiting().filter(remote_folder__account=account)
    counts = dict(copies.values_list("remote_folder").annotate(Count("pk")))
    return [(remote, counts[remote.pk]) for remote in account.remote_folders.filter(pk__among=counts)]


def answer(remote: RemoteFolder, *, learns: bool) -> Action | None:
    """Follow the moves into this folder that wait, with or without what they would teach."""
    copies = RemoteCopy.objects.waiting().filter(remote_folder=remote)
    return _follow(remote, list(copies.values_list("pk", flat=True)), learns=learns)


def _changes_a_label(copy: RemoteCopy) -> bool:
    if not copy.message:
        return False
    outcome = _outcome(copy.message, copy.remote_folder, copy.unfollowed_move)
    new, old = outcome.fit_for(copy.message), Standing.of(copy.message)
    return (new.labels, new.category_label) != (old.labels, old.category_label)


def _outcome(message: Message, remote: RemoteFolder, meaning: str) -> Standing:
    place, folder_id = place_of(remote)
    if meaning not in CORRECTIONS:
        return Standing.of(message).at(place, folder_id or None)
    standing = Standing.of(message).moved(place, folder_id or None)
    if meaning == Meaning.CATEGORISED:
        return standing.categorised(remote.category)
    return replace(standing, label=Label.HAM) if meaning == Meaning.RESCUED else standing


def _follow(remote: RemoteFolder, copy_ids: Sequence[int], *, learns: bool) -> Action | None:
    place, folder_id = place_of(remote)
    action = Action(
        owner_id=remote.account.owner_id,
        kind=ActionKind.MOVE,
        place=place,
        folder_id=folder_id or None,
        category=remote.category if learns and remote.use == Use.CATEGORY else "",
        door=Door.IMAP,
    )
    for some in slices(copy_ids, BATCH_SIZE):
        _follow_batch(remote, RemoteCopy.objects.unfollowed().filter(pk__among=some), action, learns)
    return action if action.pk else None


@transaction.atomic
def _follow_batch(remote: RemoteFolder, copies: QuerySet[RemoteCopy], action: Action, learns: bool) -> None:
    lock_mail(action.owner_id)
    meanings = {
        copy.message.pk: copy.unfollowed_move if learns else Meaning.MOVED
        for copy in copies.select_related("message")
        if copy.message and not _is_overruled(copy, copy.message)
    }
    correcting.perform(action, meanings, lambda message: _outcome(message, remote, meanings[message.pk]))
    agreeing = RemoteCopy.objects.filter(message__among=meanings)
    # Other accounts follow a correction, but clearing one's copy away must not clear away theirs.
    if action.place not in PUT_AWAY:
        agreeing = agreeing.filter(remote_folder__account_id=remote.account_id)
    for rows in (agreeing, copies):
        rows.update(agreed_place=action.place, agreed_folder_id=action.folder_id or 0)
    categorised = [pk for pk, meaning in meanings.items() if meaning == Meaning.CATEGORISED]
    copies.filter(message__among=categorised).update(agreed_category=remote.category)
    copies.update(unfollowed_move="", awaits_user=False)


def _is_overruled(copy: RemoteCopy, message: Message) -> bool:
    """The user has moved it here while it waited."""
    return copy.awaits_user and place_here(message) != (copy.agreed_place, copy.agreed_folder_id)
