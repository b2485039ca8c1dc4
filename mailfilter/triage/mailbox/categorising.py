"""Stored mail follows what the user has taught about categories, and gets its first one after an upgrade."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q, QuerySet

from mailfilter.models import ClassifierKind, Feedback, Message, Place, Profile

from ..classifier.explaining import decide_again
from ..classifier.reading import stored_mail
from ..core import jobs
from ..core.locks import lock_mail

BATCH = 50
RECENT = 300
"""Of the Inbox's messages, the newest that follow any correction, whoever sent them."""


def request_categories(owner_id: int, concerned: Q) -> None:
    """For the mail `concerned`, and the Inbox's newest. The caller holds the lock on the mail."""
    received = Message.objects.filter(owner_id=owner_id, is_sent=False)
    recent = received.filter(place=Place.INBOX).order_by("-received_at", "-pk")[:RECENT]
    for which in (concerned, Q(pk__among=list(recent.values_list("pk", flat=True)))):
        received.filter(which, needs_category=False).update(needs_category=True)


def from_same_senders(messages: Collection[Message]) -> Q:
    addresses, lists = {one.sender_key for one in messages}, {one.list_key for one in messages}
    return Q(sender_key__among=addresses - {""}) | Q(list_key__among=lists - {""})


def _waiting() -> QuerySet[Profile]:
    """Not while a correction is yet to be learned."""
    pending = Feedback.objects.filter(learned_at=None, classifier__kind=ClassifierKind.CATEGORY)
    owners = Message.objects.filter(needs_category=True).values("owner_id")
    return Profile.objects.filter(pk__in=owners).exclude(pk__in=pending.values("classifier__owner_id"))


def _categorising(owner_id: int) -> jobs.Steps:
    """Newest first. The choice is made under the lock, so that none is made on what has changed since."""
    batch = Message.objects.filter(owner_id=owner_id, needs_category=True).order_by("-pk")[:BATCH]
    while messages := list(batch.all()):
        stored_mail(messages)  # An earlier release's mail is parsed again, which needs no lock.
        with transaction.atomic():
            change = lock_mail(owner_id)
            if not _waiting().filter(pk=owner_id).exists():
                return
            _categorise(owner_id, [one.pk for one in messages], change)
        yield


CATEGORISING = jobs.Job("categorise", _waiting, _categorising, owner_field="user_id")


def _categorise(owner_id: int, ids: Collection[int], change: int) -> None:
    messages = Message.objects.filter(pk__among=ids)
    open_ones = list(messages.filter(is_sent=False, category_label=""))
    decisions = decide_again(owner_id, open_ones)
    for one in open_ones:
        if (decision := decisions.get(one.pk)) and decision.category != one.category:
            messages.filter(pk=one.pk).update(category=decision.category, change=change)
    messages.filter(is_sent=True).update(category="")
    messages.update(needs_category=False)
