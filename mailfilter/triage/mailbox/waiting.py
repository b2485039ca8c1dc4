"""Sent mail that nobody has answered."""

import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from mailfilter.models import Place

from .conversations import is_followed_after

PATIENCE = timedelta(days=3)
GIVEN_UP_AFTER = timedelta(days=90)

_ROBOT = re.compile(
    r"no.?reply|do.?not.?reply|unsubscribe|mailer-daemon|^(?:bounces?|leave)\b|-(?:request|leave|join|subscribe)$"
)


def waiting_for_answer(owner: User) -> Q:
    """Of a conversation only the last word counts, so writing again begins the wait again."""
    now = timezone.now()
    sent = (
        owner.messages.filter(is_sent=True, received_at__range=(now - GIVEN_UP_AFTER, now - PATIENCE))
        .filter(~is_followed_after("received_at"), snoozed_until=None)
        .exclude(Q(place=Place.TRASH) | Q(is_automatic=True) | Q(needs_no_answer=True))
    )
    rows = list(sent.values_list("pk", "sender_key", "recipients"))
    addresses = {one["address"].lower() for _pk, _sender, recipients in rows for one in recipients or ()}
    people = _people_among(owner, addresses - {sender for _pk, sender, _recipients in rows})
    ids = [pk for pk, _sender, to in rows if any(one["address"].lower() in people for one in to or ())]
    return Q(pk__among=ids)


def _people_among(owner: User, addresses: set[str]) -> set[str]:
    # A list's ID is usually its address with a dot for the @.
    as_list = {one.replace("@", "."): one for one in addresses if not _ROBOT.search(one.rpartition("@")[0])}
    lists = owner.messages.filter(list_key__among=as_list).values_list("list_key", flat=True).distinct()
    return set(as_list.values()) - {as_list[key] for key in lists}
