"""A user's settings, and what a threshold would have done to their labelled mail."""

import math
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.models import DigestPeriod, Label, Message, Profile

from ..classifier.learning import request_rejudging
from ..classifier.shared.outbox import note_everything
from ..core.errors import Refused


@dataclass(frozen=True, slots=True)
class Preferences:
    spam_threshold: float
    files_when_sure: bool
    keep_spam_days: int | None
    keep_trash_days: int | None
    # None leaves these as they are, and they are not compared.
    shares_learning: bool | None = field(default=None, compare=False)
    digest: str | None = field(default=None, compare=False)
    language: str | None = field(default=None, compare=False)
    uses_starter: bool | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class ThresholdEffect:
    """By the scores that labelled mail had on arrival, before the model had learned from it."""

    spam_threshold: float
    spam: int
    ham: int
    spam_caught: int
    ham_called_spam: int
    unsure: int


def preferences_of(owner: User) -> Preferences:
    names = [one.name for one in fields(Preferences)]
    return Preferences(*Profile.objects.values_list(*names).get(pk=owner.pk))


@transaction.atomic
def set_preferences(owner: User, preferences: Preferences) -> None:
    present = preferences_of(owner)
    unnamed = [
        one.name for one in fields(preferences) if one.default is getattr(preferences, one.name) is None
    ]
    preferences = replace(preferences, **{name: getattr(present, name) for name in unnamed})
    for name, value in asdict(preferences).items():
        if not _is_in_range(name, value):
            raise Refused(_("The setting %(name)s cannot be %(value)s.") % {"name": name, "value": value})
    request_rejudging(owner.pk)
    if present.digest == DigestPeriod.NEVER:
        # The first after a long pause covers one period, and not the whole pause.
        Profile.objects.filter(pk=owner.pk, digest_through__lt=timezone.now() - timedelta(weeks=1)).update(
            digest_through=None
        )
    Profile.objects.filter(pk=owner.pk).update(**asdict(preferences))
    if preferences.shares_learning != present.shares_learning:
        note_everything(owner.pk)


def threshold_effects(owner: User, thresholds: list[float]) -> list[ThresholdEffect]:
    is_spam, is_ham = Q(label=Label.SPAM), Q(label=Label.HAM)
    conditions = {"spam": is_spam, "ham": is_ham}
    for number, threshold in enumerate(thresholds):
        above = Q(arrival_log_odds__gt=threshold)
        between = Q(arrival_log_odds__range=(policy.HAM_THRESHOLD, threshold))
        conditions |= {
            f"caught{number}": is_spam & above,
            f"lost{number}": is_ham & above,
            f"unsure{number}": between,
        }
    labelled = Message.objects.filter(owner=owner).exclude(label="")
    counts = labelled.aggregate(
        **{name: Count("pk", filter=condition) for name, condition in conditions.items()}
    )
    return [
        ThresholdEffect(
            threshold,
            counts["spam"],
            counts["ham"],
            *(counts[f"{name}{number}"] for name in ("caught", "lost", "unsure")),
        )
        for number, threshold in enumerate(thresholds)
    ]


def _is_in_range(name: str, value: object) -> bool:
    [column] = (one for one in Profile._meta.fields if one.name == name)
    try:
        column.clean(value, None)
    except ValidationError:
        return False
    # NaN is neither below the minimum nor above the maximum.
    return not (isinstance(value, float) and math.isnan(value))
