"""A user's settings, and what a threshold would have done to their labelled mail."""

import math
from dataclasses import asdict, dataclass, fields, replace

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.models import Label, Message, Profile

from ..classifier.learning import request_rejudging
from ..classifier.shared.outbox import note_everything
from ..core.errors import Refused


@dataclass(frozen=True, slots=True)
class Preferences:
    spam_threshold: float
    files_when_sure: bool
    keep_spam_days: int | None
    keep_trash_days: int | None
    shares_learning: bool | None = None
    """None leaves it as it is."""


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
    names = [field.name for field in fields(Preferences)]
    return Preferences(*Profile.objects.values_list(*names).get(pk=owner.pk))


@transaction.atomic
def set_preferences(owner: User, preferences: Preferences) -> None:
    shared = preferences_of(owner).shares_learning
    if preferences.shares_learning is None:
        preferences = replace(preferences, shares_learning=shared)
    for name, value in asdict(preferences).items():
        if not _is_in_range(name, value):
            raise Refused(_("The setting %(name)s cannot be %(value)s.") % {"name": name, "value": value})
    request_rejudging(owner.pk)
    Profile.objects.filter(pk=owner.pk).update(**asdict(preferences))
    if preferences.shares_learning != shared:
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


def _is_in_range(name: str, value: float | None) -> bool:
    [field] = (field for field in Profile._meta.fields if field.name == name)
    try:
        field.clean(value, None)
    except ValidationError:
        return False
    # NaN is neither below the minimum nor above the maximum.
    return value is None or not math.isnan(value)
