"""The two row locks: a classifier's while it learns, and a profile's while its user's mail changes.

Each is held until the transaction ends. Whoever needs both takes the classifiers first.
"""

from django.db.models import F

from mailfilter.models import Classifier, Profile


def lock_mail(owner_id: int) -> int:
    """Returns the number of this change, by which pages and clients learn that something is new."""
    profile = Profile.objects.filter(pk=owner_id)
    profile.update(last_change=F("last_change") + 1)
    return profile.values_list("last_change", flat=True).get()


def lock_classifier(classifier_id: int) -> Classifier:
    # NO KEY, so that storing feedback, which refers to this row, does not wait for learning.
    locked = Classifier.objects.select_for_update(no_key=True, of=["self"])
    return locked.select_related("owner__profile").get(pk=classifier_id)


def lock_model_and_mail(owner_id: int) -> dict[str, Classifier]:
    """Returns the user's classifiers by kind."""
    ids = Classifier.objects.filter(owner_id=owner_id).order_by("pk").values_list("pk", flat=True)
    classifiers = [lock_classifier(classifier_id) for classifier_id in ids]
    lock_mail(owner_id)
    return {classifier.kind: classifier for classifier in classifiers}
