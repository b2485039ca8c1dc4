"""Keeps the dashboard's tallies and each user's storage. The caller holds the lock on their mail."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, date

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.refusals import Refusal
from mailfilter.models import MailImport, Message, Profile, Tally
from mailfilter.models.oversight import SCORE_RANGE

from ..core.errors import OverQuota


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
    profile = Profile.objects.filter(pk=owner_id)
    if not profile.exclude(quota_bytes__lt=F("stored_bytes") + size).update(
        stored_bytes=F("stored_bytes") + size
    ):
        raise _over_quota()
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
    for message in messages:
        # The samples pretend to have come over ten days. All other mail counts on the day it was judged.
        day = (message.received_at if message.is_sample else timezone.now()).astimezone(UTC).date()
        score = min(max(math.floor(message.arrival_log_odds), -SCORE_RANGE), SCORE_RANGE - 1)
        keys[day, message.arrival_verdict, score] += 1
        caught[day, message.arrival_verdict, score] += (
            message.digest in caught_untaught and not message.is_sample
        )
    for (day, verdict, score), number in keys.items():
        key = {
            "owner_id": owner_id,
            "mail_import": mail_import,
            "day": day,
            "verdict": verdict,
            "score": score,
        }
        early = caught[day, verdict, score]
        if not Tally.objects.filter(**key).update(
            count=F("count") + number, for_newcomers=F("for_newcomers") + early
        ):
            Tally.objects.create(**key, count=number, for_newcomers=early)


def count_out(owner_id: int, size: int) -> None:
    Profile.objects.filter(pk=owner_id).update(stored_bytes=F("stored_bytes") - size)


def require_room(owner_id: int, waiting_bytes: int = 0) -> None:
    """Raises `OverQuota` if no more mail fits, once what is waiting has come in."""
    if Profile.objects.filter(pk=owner_id, quota_bytes__lte=F("stored_bytes") + waiting_bytes).exists():
        raise _over_quota()


def _over_quota() -> OverQuota:
    return OverQuota(Refusal.OVER_QUOTA.reason(translate=_))
