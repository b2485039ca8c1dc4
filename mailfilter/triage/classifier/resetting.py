from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet

from mailfilter.bayes import TokenCounts
from mailfilter.models import Action, Feedback, Lesson, Message, PendingBatch, Place, Source, Step
from mailfilter.senders import SENT

from ..core import bulk
from ..core.batches import digests_in
from ..core.locks import lock_mail, lock_model_and_mail
from .counts import save_counts
from .shared.outbox import note_everything
from .trainer import Trainer


def reset_model(owner: User) -> bool:
    """Forget every label and its history. Mail, folders, rules and settings stay as they are.

    Returns False if the worker is left to finish that. Labels that are given meanwhile are kept.
    """
    last = {
        "last_feedback": Feedback.objects.aggregate(id=Max("pk", default=0))["id"],
        "last_action": Action.objects.aggregate(id=Max("pk", default=0))["id"],
    }
    digests = digests_in(
        Lesson.objects.filter(classifier__owner=owner),
        Message.objects.filter(owner=owner),
        Feedback.objects.filter(classifier__owner=owner),
        Step.objects.filter(action__owner=owner),
    )
    forgetting = bulk.split("reset", owner.pk, digests, **last)
    return bulk.start([*forgetting, bulk.last_step("end_reset", owner.pk, **last)])


@bulk.operation("reset")
def _reset(batch: PendingBatch) -> None:
    lock_model_and_mail(batch.owner_id)
    kept = _said_since(batch).filter(digest__among=batch.items).values_list("digest", flat=True)
    digests = set(batch.items) - set(kept)
    forget_digests(batch.owner_id, digests)
    _unlabel(batch.owner, Q(digest__among=digests))


@bulk.operation("end_reset")
def _end_reset(batch: PendingBatch) -> None:
    lock_model_and_mail(batch.owner_id)
    if not _said_since(batch).exists():
        _empty(batch.owner)
        _unlabel(batch.owner, Q())
    is_old = Q(pk__lte=batch.arguments["last_action"]) | Q(steps=None, pending_batches=None)
    Action.objects.filter(is_old, owner=batch.owner).delete()
    note_everything(batch.owner_id)


def _said_since(batch: PendingBatch) -> QuerySet[Feedback]:
    """The labels that have been given since the reset was asked for."""
    earlier = Q(pk__lte=batch.arguments["last_feedback"]) | Q(
        step__action__lte=batch.arguments["last_action"]
    )
    return Feedback.objects.filter(classifier__owner_id=batch.owner_id).exclude(earlier).exclude(label="")


def forget_digests(owner_id: int, digests: Collection[str]) -> None:
    """Unlearn them, and drop their feedback and steps. It locks the model and the mail."""
    for classifier in lock_model_and_mail(owner_id).values():
        Trainer.forget_all(classifier, digests)
        classifier.feedback.filter(digest__among=digests).delete()
    Step.objects.filter(action__owner_id=owner_id, digest__among=digests).delete()


def _empty(owner: User) -> None:
    for classifier in lock_model_and_mail(owner.pk).values():
        classifier.token_counts.all().delete()
        classifier.sender_counts.exclude(key__startswith=f"{SENT}:").delete()
        classifier.lessons.all().delete()
        classifier.feedback.all().delete()
        save_counts(classifier, TokenCounts(), [])
    Step.objects.filter(action__owner=owner).delete()


def _unlabel(owner: User, which: Q) -> None:
    # Or removing one import would bring back the labels of another.
    Source.objects.filter(which, owner=owner).exclude(label="").update(label="")
    messages = Message.objects.filter(which, owner=owner)
    # Otherwise the emptied model would move unread spam out of Spam, and out of Junk on a server.
    messages.filter(is_placed=False).exclude(place=Place.UNSURE).update(is_placed=True)
    messages.exclude(category_label="").update(needs_category=True)
    labelled = messages.exclude(label="", folder_label="", category_label="")
    labelled.update(label="", folder_label="", category_label="", change=lock_mail(owner.pk))
