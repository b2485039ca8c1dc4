"""The record of sign-ins, and the browsers in which a user is still signed in."""

from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

from mailfilter.models import SignIn


def record_sign_in(
    user: User, outcome: str, method: str, second_factor: str, *, ip_address: str, user_agent: str
) -> SignIn:
    ip_address = ip_address[:64]
    if outcome == SignIn.Outcome.LOCKED_OUT:
        # Once for a lock-out, or whoever keeps trying would fill the table.
        last = user.sign_ins.filter(ip_address=ip_address).order_by("pk").last()
        if last and last.outcome == outcome:
            return last
    return user.sign_ins.create(
        outcome=outcome,
        method=method,
        second_factor=second_factor,
        ip_address=ip_address,
        user_agent="".join(filter(str.isprintable, user_agent[:250])),
    )


def sessions_of(user: User) -> dict[str, dict[str, Any]]:
    """What each holds, by its key. One that was begun under an earlier password has ended."""
    mark = str(user.pk), user.get_session_auth_hash()
    live = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    decoded = ((one.pk, one.get_decoded()) for one in live)
    return {key: data for key, data in decoded if (data.get(SESSION_KEY), data.get(HASH_SESSION_KEY)) == mark}


def end_sessions(user: User, *, but: str | None = None) -> None:
    Session.objects.filter(pk__in=sessions_of(user).keys() - {but}).delete()
