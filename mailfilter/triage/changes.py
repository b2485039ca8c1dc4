"""The numbering of changes to a user's mail, by which pages and clients learn that something is new."""

from django.db.models import F

from mailfilter.models import Classifier, ClassifierKind, Profile

from . import queue


def begin_change(owner_id: int) -> int:
    """Lock the user's mail until the transaction ends, and return the number of this change."""
    profile = Profile.objects.filter(pk=owner_id)
    profile.update(last_change=F("last_change") + 1)
    return profile.values_list("last_change", flat=True).get()


def request_rejudging(owner_id: int) -> None:
    """Have the worker judge recent mail again. It locks a classifier, so call it before `begin_change`."""
    classifier = Classifier.objects.filter(owner_id=owner_id, kind=ClassifierKind.SPAM)
    classifier.update(needs_rejudging=True)
    queue.wake_to_learn(classifier.values_list("pk", flat=True).get())
