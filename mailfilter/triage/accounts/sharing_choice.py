"""A user's own place in the shared model, and telling them of it."""

from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists

from mailfilter.models import Profile, SharedModel

from .preferences import preferences_of, set_preferences


@dataclass(frozen=True, slots=True)
class Participation:
    is_on: bool
    shares_learning: bool
    is_left_out: bool
    knows_of_sharing: bool

    @property
    def needs_telling(self) -> bool:
        return self.is_on and not self.knows_of_sharing


def participation_of(owner: User) -> Participation:
    is_on = Exists(SharedModel.objects.filter(is_on=True))
    rows = Profile.objects.values_list(is_on, "shares_learning", "is_left_out", "knows_of_sharing")
    return Participation(*rows.get(pk=owner.pk))


def note_told(owner: User) -> None:
    """Not while it is off: they must still hear when it is turned on."""
    if participation_of(owner).needs_telling:
        Profile.objects.filter(pk=owner.pk).update(knows_of_sharing=True)


@transaction.atomic
def choose_sharing(owner: User, shares_learning: bool) -> None:
    set_preferences(owner, replace(preferences_of(owner), shares_learning=shares_learning))
    note_told(owner)
