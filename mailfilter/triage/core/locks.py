"""The two row locks: a classifier's while it learns, and a profile's while its user's mail changes.

Each is held until the transaction ends. Whoever needs both takes the classifiers first.
"""

from mailfilter.models import Classifier, Profile

from .plain_sql import fetch

_NEXT_CHANGE = (
    f"UPDATE {Profile._meta.db_table} SET last_change = last_change + 1 "
    "WHERE user_id = %s RETURNING last_change"
)


def lock_mail(owner_id: int) -> int:
    """Returns the number of this change, by which pages and clients learn that something is new."""
    if not (rows := fetch(_NEXT_CHANGE, owner_id)):
        raise Profile.DoesNotExist
    return int(rows[0][0])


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
