"""The worker's side of a correction: pending feedback becomes lessons, in order and once."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from mailfilter.bayes import every_token
from mailfilter.deciding import lesson_from
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, ClassifierKind, Feedback, FeedbackKind, Label, Lesson, TrainingRun

from ..core import queue
from ..core.locks import lock_classifier, lock_model_and_mail
from .counts import load_model
from .reading import pack, stored_facts, stored_tokens, unpack
from .senders import load_known
from .trainer import Trainer

# Small enough that SQLite's one writer is never kept long.
BATCH = 50
FEW = 20
"""The most labels that a request learns by itself. The rest wait for the learning worker."""


def learn(classifier_id: int, most: int = BATCH) -> int:
    """Learn the next batch of a classifier's pending feedback, and return how much there was."""
    if not has_pending(classifier_id):
        return 0
    with recorded_run(classifier_id) as run, transaction.atomic():
        run.labels = learn_batch(lock_classifier(classifier_id), most)
    return run.labels


def learn_all(owner_id: int) -> None:
    for classifier_id in Classifier.objects.filter(owner_id=owner_id).values_list("pk", flat=True):
        while learn(classifier_id):
            pass


def has_pending(classifier_id: int) -> bool:
    return Feedback.objects.filter(classifier_id=classifier_id, learned_at=None).exists()


def wake_for_more(classifier_id: int) -> None:
    """Call it before adding feedback. A worker with a full batch to learn calls itself for the next.

    Further calls would only stand in the queue before other users'.
    """
    if not Feedback.objects.filter(classifier_id=classifier_id, learned_at=None)[BATCH - 1 :].exists():
        queue.wake_to_learn(classifier_id)


def classifiers_with_pending() -> list[int]:
    pending = Feedback.objects.filter(learned_at=None)
    return list(pending.values_list("classifier_id", flat=True).distinct())


def lock_and_learn(owner_id: int) -> dict[str, Classifier]:
    """Lock a user's classifiers and mail, and learn the first `FEW` of any pending feedback."""
    classifiers = lock_model_and_mail(owner_id)
    for classifier in classifiers.values():
        learn_batch(classifier, FEW)
    return classifiers


def learn_batch(classifier: Classifier, most: int = BATCH) -> int:
    waiting = classifier.feedback.filter(learned_at=None).select_related("message", "step")
    pending = list(waiting.order_by("pk")[:most])
    for run in _without_repeats(pending):
        _learn_run(classifier, run)
    if pending:
        learned = Feedback.objects.filter(pk__among=[entry.pk for entry in pending])
        learned.update(learned_at=timezone.now(), tokens="", facts="", tokeniser_version=None)
    return len(pending)


def _without_repeats(pending: list[Feedback]) -> Iterator[list[Feedback]]:
    """A lesson must be stored before it is replaced, or Undo would not know its place in the order."""
    run: dict[str, Feedback] = {}
    for entry in pending:
        if entry.digest in run:
            yield list(run.values())
            run = {}
        run[entry.digest] = entry
    if run:
        yield list(run.values())


def _learn_run(classifier: Classifier, entries: list[Feedback]) -> None:
    undone = [entry.step_id for entry in entries if entry.kind == FeedbackKind.UNDO and entry.step_id]
    earlier = (
        {one.step_id: one for one in classifier.earlier_lessons.filter(step__among=undone)} if undone else {}
    )
    tokens = stored_tokens({entry.message_id for entry in entries if entry.message_id and entry.label})
    facts = stored_facts(tokens) if classifier.kind == ClassifierKind.SPAM else {}
    kept_tokens = [unpack(one.tokens) for one in entries] + [unpack(one.tokens) for one in earlier.values()]
    known = load_known(classifier.owner_id, facts.values()) if facts else None
    trainer = Trainer(
        classifier, {entry.digest for entry in entries}, [*tokens.values(), *kept_tokens], known
    )
    for entry in entries:
        if entry.step and entry.kind != FeedbackKind.UNDO:
            trainer.keep_for_undo(entry.step)
        if not entry.label:
            trainer.forget(entry.digest)
        elif (lesson := earlier.get(entry.step_id or 0)) and lesson.label == entry.label:
            trainer.restore(lesson, entry.digest, entry.message_id)
        elif entry.message:
            trainer.teach(entry.message, entry.label, tokens[entry.message.pk], facts.get(entry.message.pk))
        elif entry.tokeniser_version is None:
            trainer.reteach(entry.digest, entry.label)
        else:
            fields = ("digest", "mail_import_id", "tokens", "tokeniser_version", "facts")
            trainer.learn(Lesson(**{name: getattr(entry, name) for name in fields}), entry.label)
    trainer.save()
    if earlier:
        classifier.earlier_lessons.filter(step__among=undone).delete()


def keep_tokens_for_pending(message_ids: Collection[int]) -> None:
    """Call it before deleting messages, so that their pending labels can still be learned."""
    pending = list(
        Feedback.objects.filter(message__among=message_ids, learned_at=None)
        .exclude(label="")
        .select_related("classifier__owner__profile")
    )
    tokens = stored_tokens({entry.message_id for entry in pending if entry.message_id})
    facts = stored_facts(tokens)
    models = {
        one: load_model(one, every_token(*tokens.values())) for one in {entry.classifier for entry in pending}
    }
    known = {one: load_known(one.owner_id, facts.values()) for one in models}
    for entry in pending:
        pk, classifier = entry.message_id or 0, entry.classifier
        Feedback.objects.filter(pk=entry.pk).update(
            tokens=pack(
                lesson_from(tokens[pk], facts[pk], entry.label, models[classifier], known[classifier])
            ),
            tokeniser_version=TOKENISER_VERSION,
            facts=facts[pk].pack() if entry.label in Label.values else "",
        )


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


def request_rejudging(owner_id: int, reason: str | None = None) -> None:
    """Have the worker judge recent mail again. It locks a classifier, so call it before `lock_mail`."""
    classifier = Classifier.objects.filter(owner_id=owner_id, kind=ClassifierKind.SPAM)
    classifier.update(
        needs_rejudging=True,
        rejudging_requests=F("rejudging_requests") + 1,
        rejudging_reason=reason or F("rejudging_reason"),
    )
    for classifier_id in classifier.values_list("pk", flat=True):
        queue.wake_to_learn(classifier_id)
