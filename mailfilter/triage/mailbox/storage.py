"""Keeps the dashboard's tallies and each user's storage. The caller holds the lock on their mail."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, date

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.refusals import Refusal
from mailfilter.models import (
    Classifier,
    ClassifierKind,
    Door,
    LoggedVerdict,
    MailImport,
    Message,
    Outcome,
    Profile,
    Tally,
    Verdict,
)
from mailfilter.models.oversight import SCORE_RANGE

from ..core.errors import OverQuota
from ..core.plain_sql import fetch, fetch_among

NEARLY_FULL = 0.9
"""Of the quota."""

_TAKE_ROOM = (
    f"UPDATE {Profile._meta.db_table} SET stored_bytes = stored_bytes + %s WHERE user_id = %s "
    "AND (quota_bytes IS NULL OR quota_bytes >= stored_bytes + %s) RETURNING 1"
)
_JUDGED = f"SELECT message_id, owner_id FROM {LoggedVerdict._meta.db_table} WHERE outcome IN (%s, %s)"
_TALLIES = Tally._meta.db_table


def count_in(
    owner_id: int,
    messages: Sequence[Message],
    mail_import: MailImport | None,
    caught_untaught: Collection[str] = (),
) -> None:
    """Raises `OverQuota` if these new messages do not fit."""
    if not messages:
        return
    size = sum(message.size for message in messages)
    if not fetch(_TAKE_ROOM, size, owner_id, size):
        raise _over_quota(owner_id)
    tally(owner_id, [message for message in messages if not message.is_sent], mail_import, caught_untaught)


def tally(
    owner_id: int,
    messages: Sequence[Message],
    mail_import: MailImport | None,
    caught_untaught: Collection[str] = (),
) -> None:
    """Count the verdicts given on arrival. `caught_untaught` has the digests of what colleagues caught."""
    keys: Counter[tuple[date, str, int]] = Counter()
    caught = keys.copy()
    counted = set() if mail_import else _counted_unstored(owner_id, messages)
    for message in messages:
        # The samples pretend to have come over ten days. All other mail counts on the day it was judged.
        day = (message.received_at if message.is_sample else timezone.now()).astimezone(UTC).date()
        key = (day, message.arrival_verdict, _whole_score(message.arrival_log_odds))
        if message.message_id not in counted:
            keys[key] += 1
            caught[key] += message.digest in caught_untaught and not message.is_sample
    for key, number in keys.items():
        _add(owner_id, mail_import, *key, number, caught[key])


def tally_unstored(entries: Sequence[LoggedVerdict]) -> None:
    """Needs no lock. Mail of which a copy is stored, or that a milter asked about, is counted already."""
    ids = [one.message_id for one in entries if one.message_id]
    owner_ids = {one.owner_id for one in entries if one.owner_id}
    stored = set(
        Message.objects.filter(owner__among=owner_ids, message_id__among=ids).values_list(
            "owner", "message_id"
        )
    )
    asked = set(
        LoggedVerdict.objects.filter(outcome=Outcome.ANSWERED, message_id__among=ids).values_list(
            "owner", "message_id"
        )
    )
    untaught = {
        None,
        *Classifier.objects.filter(owner__among=owner_ids, kind=ClassifierKind.SPAM, examples={}).values_list(
            "owner", flat=True
        ),
    }
    keys: Counter[tuple[int | None, date, str, int]] = Counter()
    caught = keys.copy()
    for one in entries:
        if one.outcome == Outcome.ANSWERED:
            # A milter names no user where there are several, and delivery then counts it for each.
            is_repeat = one.owner_id is None and bool(settings.LMTP_FORWARD)
        else:
            is_repeat = one.owner_id is not None and (one.owner_id, one.message_id) in asked
        if not is_repeat and (one.owner_id, one.message_id) not in stored:
            key = (
                one.owner_id,
                one.created_at.astimezone(UTC).date(),
                one.verdict,
                _whole_score(one.log_odds or 0),
            )
            keys[key] += 1
            caught[key] += (
                one.verdict == Verdict.SPAM and one.owner_id in untaught and not (one.rule or one.checks)
            )
    for key, number in keys.items():
        _add(key[0], None, *key[1:], number, caught[key])


def _counted_unstored(owner_id: int, messages: Sequence[Message]) -> set[str]:
    """The ids of those that spamd or LMTP judged on their way to the mailbox from which they now come."""
    ids = [message.message_id for message in messages if message.message_id]
    # A delivery of which LMTP keeps a copy leaves the counting to that.
    is_copy = all(message.door == Door.LMTP for message in messages)
    outcomes = (Outcome.ANSWERED.value, (Outcome.ANSWERED if is_copy else Outcome.FORWARDED).value)
    entries = fetch_among(_JUDGED, *outcomes, column="message_id", values=ids)
    return {one for one, owner in entries if owner == owner_id}


def _whole_score(log_odds: float) -> int:
    return min(max(math.floor(log_odds), -SCORE_RANGE), SCORE_RANGE - 1)


def _add(
    owner_id: int | None,
    mail_import: MailImport | None,
    day: date,
    verdict: str,
    score: int,
    number: int,
    early: int,
) -> None:
    import_id = mail_import.pk if mail_import else None
    key = {"owner_id": owner_id, "mail_import_id": import_id, "day": day, "verdict": verdict, "score": score}
    same = " AND ".join(f"{name} IS NULL" if value is None else f"{name} = %s" for name, value in key.items())
    # To one row only, since two writers may each have made one.
    update = (
        f"UPDATE {_TALLIES} SET count = count + %s, for_newcomers = for_newcomers + %s "
        f"WHERE id = (SELECT id FROM {_TALLIES} WHERE {same} LIMIT 1) RETURNING 1"
    )
    if not fetch(update, number, early, *(value for value in key.values() if value is not None)):
        Tally.objects.create(**key, count=number, for_newcomers=early)


def count_out(owner_id: int, size: int) -> None:
    Profile.objects.filter(pk=owner_id).update(stored_bytes=F("stored_bytes") - size)


def require_room(owner_id: int, waiting_bytes: int = 0) -> None:
    """Raises `OverQuota` if no more mail fits, once what is waiting has come in."""
    if Profile.objects.filter(pk=owner_id, quota_bytes__lte=F("stored_bytes") + waiting_bytes).exists():
        raise _over_quota(owner_id)


def room_left(owner_id: int) -> int | None:
    """In bytes. None is no limit."""
    quota, stored = Profile.objects.values_list("quota_bytes", "stored_bytes").get(pk=owner_id)
    return None if quota is None else max(quota - stored, 0)


def _over_quota(owner_id: int) -> OverQuota:
    is_full = Profile.objects.filter(
        pk=owner_id, stored_bytes__gt=0, stored_bytes__gte=F("quota_bytes") * NEARLY_FULL
    ).exists()
    return OverQuota((Refusal.OVER_QUOTA if is_full else Refusal.NO_ROOM).reason(translate=_))
