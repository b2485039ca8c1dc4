"""The shared model in figures, for staff. It only reads."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Sum

from mailfilter.bayes.advisers import FEWEST_USERS
from mailfilter.models import SharedChange, Sharer, Tally

from ..classifier.counts import NOBODY
from ..classifier.shared.colleagues import is_on, shared_state
from ..classifier.shared.disagreement import Disagreement, disagreements


@dataclass(frozen=True, slots=True)
class SharingFigures:
    is_on: bool
    is_catching_up: bool
    gives_verdicts: bool
    """To a user who has taught nothing."""
    users: int
    sharing: int
    opted_out: int
    caught_for_newcomers: int
    contrary: list[str]
    """The names of those whose labels contradict the starter."""


@dataclass(frozen=True, slots=True)
class SharingUser:
    user: User
    spam_labels: int
    ham_labels: int
    disagreement: Disagreement


def sharing_figures() -> SharingFigures:
    return SharingFigures(
        is_on=is_on(),
        is_catching_up=SharedChange.objects.exists(),
        gives_verdicts=shared_state(NOBODY) is not None,
        users=User.objects.count(),
        sharing=Sharer.objects.count(),
        opted_out=User.objects.filter(profile__shares_learning=False).count(),
        caught_for_newcomers=Tally.objects.aggregate(n=Sum("for_newcomers", default=0))["n"],
        contrary=sorted(
            User.objects.filter(profile__is_contrary=True, profile__shares_learning=True).values_list(
                "username", flat=True
            )
        ),
    )


def sharing_users() -> list[SharingUser]:
    """Whoever disagrees most comes first."""
    found, sharers = disagreements(), Sharer.objects.in_bulk()
    rows = [
        SharingUser(user, sharer.spam_labels, sharer.ham_labels, found.get(user.pk, Disagreement()))
        for user in User.objects.filter(profile__is_left_out=False).order_by("username")
        if (sharer := sharers.get(user.pk))
    ]
    return sorted(rows, key=lambda row: -row.disagreement.share)


def left_out_users() -> list[User]:
    return list(User.objects.filter(profile__is_left_out=True).order_by("username"))


def is_worth_turning_on() -> bool:
    """There are enough users for one of them to have colleagues."""
    return not is_on() and User.objects.filter(is_active=True).count() > FEWEST_USERS
