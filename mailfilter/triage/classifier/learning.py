"""The worker's side of a correction: pending feedback becomes lessons, in order and once."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from mailfilter.models import Classifier, ClassifierKind, Feedback, TrainingRun

from ..core import queue
from ..core.locks import lock_classifier, lock_mail
from .reading import stored_tokens
from .trainer import Trainer

logger = logging.getLogger(__name__)

# Small enough that SQLite's one writer is never kept long.
BATCH = 200


def learn(classifier_id: int) -> int:
    """Learn the next batch of a classifier's pending feedback, and return how much there was."""
    if not has_pending(classifier_id):
        return 0
    with recorded_run(classifier_id) as run, transaction.atomic():
        run.labels = learn_batch(lock_classifier(classifier_id))
    return run.labels


def learn_all(owner_id: int) -> None:
    for classifier_id in Classifier.objects.filter(owner_id=owner_id).values_list("pk", flat=True):
        while learn(classifier_id):
            pass


def has_pending(classifier_id: int) -> bool:
    return Feedback.objects.filter(classifier_id=classifier_id, learned_at=None).exists()


def classifiers_with_pending() -> list[int]:
    pending = Feedback.objects.filter(learned_at=None)
    return list(pending.values_list("classifier_id", flat=True).distinct())


def lock_and_learn(owner_id: int) -> dict[str, Classifier]:
    """Lock a user's classifiers and mail, with no feedback left pending, until the transaction ends."""
    ids = Classifier.objects.filter(owner_id=owner_id).order_by("pk").values_list("pk", flat=True)
    classifiers = [lock_classifier(classifier_id) for classifier_id in ids]
    lock_mail(owner_id)
    for classifier in classifiers:
        while learn_batch(classifier):
            pass
    return {classifier.kind: classifier for classifier in classifiers}


def learn_batch(classifier: Classifier) -> int:
    pending = list(
        classifier.feedback.filter(learned_at=None).select_related("message").order_by("pk")[:BATCH]
    )
    if not pending:
        return 0
    tokens = stored_tokens({entry.message_id for entry in pending if entry.message_id and entry.label})
    trainer = Trainer(classifier, {entry.digest for entry in pending}, tokens.values())
    for entry in pending:
        if not entry.label:
            trainer.forget(entry.digest)
        elif entry.message:
            trainer.teach(entry.message, entry.label, tokens[entry.message.pk])
        else:
            trainer.reteach(entry.digest, entry.label)
    trainer.save()
    Feedback.objects.filter(pk__among=[entry.pk for entry in pending]).update(learned_at=timezone.now())
    return len(pending)


@contextmanager
def recorded_run(classifier_id: int, *, is_rebuild: bool = False) -> Iterator[TrainingRun]:
    """Keep the time and outcome of some training, for the admin."""
    run = TrainingRun(classifier_id=classifier_id, is_rebuild=is_rebuild, started_at=timezone.now(), labels=0)
    started = time.perf_counter()
    try:
        yield run
    except Exception as error:
        # A database error's text can quote a token.
        run.error = type(error).__name__
        raise
    finally:
        run.seconds = time.perf_counter() - started
        run.save()


def request_rejudging(owner_id: int) -> None:
    """Have the worker judge recent mail again. It locks a classifier, so call it before `lock_mail`."""
    classifier = Classifier.objects.filter(owner_id=owner_id, kind=ClassifierKind.SPAM)
    classifier.update(needs_rejudging=True)
    queue.wake_to_learn(classifier.values_list("pk", flat=True).get())


def let_corrections_through() -> None:
    """Long jobs call this as they go, so that they hold up nobody's learning even on a single worker."""
    for classifier_id in classifiers_with_pending():
        try:
            learn(classifier_id)
        except Exception:
            logger.exception("Classifier %s failed to learn.", classifier_id)
