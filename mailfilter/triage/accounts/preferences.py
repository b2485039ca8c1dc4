"""A user's settings, and what a threshold would have done to their labelled mail."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Case, Count, Q, When
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.models import DigestPeriod, Label, Message, Place, Profile
from mailfilter.models.actions import Reason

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
    shows_tabs: bool | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class ThresholdEffect:
    """On labelled mail by its score on arrival, and on the rest by today's."""

    spam_threshold: float
    spam: int
    ham: int
    spam_caught: int
    ham_called_spam: int
    unsure: int
    unlabelled: int
    unlabelled_called_spam: int
    unlabelled_unsure: int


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
    checked_settings(asdict(preferences))
    is_of_sharing = preferences.shares_learning != present.shares_learning
    request_rejudging(owner.pk, Reason.COLLEAGUES if is_of_sharing else Reason.SETTINGS)
    if present.digest == DigestPeriod.NEVER:
        # The first after a long pause covers one period, and not the whole pause.
        Profile.objects.filter(pk=owner.pk, digest_through__lt=timezone.now() - timedelta(weeks=1)).update(
            digest_through=None
        )
    Profile.objects.filter(pk=owner.pk).update(**asdict(preferences))
    if is_of_sharing:
        note_everything(owner.pk)


def checked_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are preferences, each in its column's type. Raises `Refused`."""
    return {one.name: _checked(one.name, given[one.name]) for one in fields(Preferences) if one.name in given}


def adopt_settings(owner: User, saved: Mapping[str, Any]) -> None:
    """Take saved settings where the account still has the default, but none that would delete its mail."""
    present = preferences_of(owner)
    taken = {name: value for name, value in saved.items() if getattr(present, name) == _column(name).default}
    for name, place in (("keep_spam_days", Place.SPAM), ("keep_trash_days", Place.TRASH)):
        is_shorter = taken.get(name) and taken[name] < getattr(present, name)
        if is_shorter and Message.objects.filter(owner=owner, place=place).exists():
            del taken[name]
    if any(value != getattr(present, name) for name, value in taken.items()):
        set_preferences(owner, replace(present, **taken))


def threshold_effects(owner: User, thresholds: list[float]) -> list[ThresholdEffect]:
    is_spam, is_ham, is_unlabelled = Q(label=Label.SPAM), Q(label=Label.HAM), Q(label="")
    # Mail that came before the filter knew anything scored 0, which says nothing of any threshold.
    score = Case(When(is_unlabelled | Q(arrival_log_odds=0), then="log_odds"), default="arrival_log_odds")
    conditions: dict[str, Count] = {}
    for number, threshold in enumerate(thresholds):
        above, between = Q(score__gt=threshold), Q(score__range=(policy.HAM_THRESHOLD, threshold))
        of_labelled = [is_spam, is_ham, is_spam & above, is_ham & above, ~is_unlabelled & between]
        of_the_rest = [is_unlabelled, is_unlabelled & above, is_unlabelled & between]
        conditions |= {
            f"n{number}_{at}": Count("pk", filter=one) for at, one in enumerate(of_labelled + of_the_rest)
        }
    counts = Message.objects.filter(owner=owner, is_sent=False).alias(score=score).aggregate(**conditions)
    return [
        ThresholdEffect(
            threshold, *(count for name, count in counts.items() if name.startswith(f"n{number}_"))
        )
        for number, threshold in enumerate(thresholds)
    ]


def _column(name: str) -> Any:
    return Profile._meta.get_field(name)


def _checked(name: str, value: object) -> Any:
    with suppress(ValidationError):
        cleaned = _column(name).clean(value, None)
        # NaN is neither below the minimum nor above the maximum.
        if not (isinstance(cleaned, float) and math.isnan(cleaned)):
            return cleaned
    raise Refused(_("The setting %(name)s cannot be %(value)s.") % {"name": name, "value": value})
