"""Learning everything again from the lessons, in their order and with today's tokeniser."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery

from mailfilter.bayes import TokenCounts
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, ClassifierKind, Lesson, Reading

from . import queue
from .counts import lock_classifier, model_over, save_counts
from .learning import recorded_run
from .reading import stored_tokens, unpack

BATCH = 500
FEW_LABELS = 5
SMALL_SHARE = 0.05


def request_rebuild(owner_id: int, *kinds: str) -> None:
    """Of the classifiers of these kinds, or of both."""
    for classifier in Classifier.objects.filter(owner_id=owner_id, kind__in=kinds or ClassifierKind).order_by(
        "pk"
    ):
        Classifier.objects.filter(pk=classifier.pk).update(needs_rebuild=True)
        queue.wake_for_job("rebuild", classifier.pk)


def mix_in_sorted_labels(classifier_id: int, number: int) -> None:
    """Rebuild now, after `number` labels that came one class at a time, as folders of mail do.

    Learning by margin needs the classes to take turns: otherwise the last outweighs those before it.
    """
    classifier = Classifier.objects.get(pk=classifier_id)
    if number >= max(FEW_LABELS, SMALL_SHARE * sum(classifier.examples.values())):
        last = classifier.lessons.aggregate(last=Max("pk", default=0))["last"]
        Classifier.objects.filter(pk=classifier_id).update(mixed_through=last, needs_rebuild=True)
        rebuild(classifier_id)


def rebuild(classifier_id: int) -> bool:
    """Replay outside the lock, so that corrections go on. False, with nothing changed, if one came."""
    classifier = Classifier.objects.select_related("owner__profile").get(pk=classifier_id)
    with recorded_run(classifier_id, is_rebuild=True) as run:
        model = model_over(TokenCounts(), classifier)
        reweighed = defaultdict(list)
        retokenised = []
        for lessons in _in_replay_order(classifier):
            outdated = {
                lesson.message_id
                for lesson in lessons
                if lesson.message_id and lesson.tokeniser_version != TOKENISER_VERSION
            }
            fresh = stored_tokens(outdated)
            retokenised += list(fresh)
            for lesson in lessons:
                weight = model.learn(fresh.get(lesson.message_id or 0, unpack(lesson.tokens)), lesson.label)
                if weight != lesson.weight:
                    reweighed[weight].append(lesson.pk)
            run.labels += len(lessons)

        with transaction.atomic():
            locked = lock_classifier(classifier_id)
            if locked.version != classifier.version or not _take_up_tokens(locked, retokenised):
                transaction.set_rollback(True)
                return False
            for weight, ids in reweighed.items():
                Lesson.objects.filter(pk__among=ids).update(weight=weight)
            save_counts(locked, model.counts, locked.token_counts.values_list("token", "label", "count"))
            Classifier.objects.filter(pk=classifier_id).update(needs_rebuild=False)
    return True


def _in_replay_order(classifier: Classifier) -> Iterator[list[Lesson]]:
    lessons = list(classifier.lessons.order_by("pk").values_list("pk", "label"))
    mixed = [lesson for lesson in lessons if lesson[0] <= classifier.mixed_through]
    sizes = Counter(label for _, label in mixed)
    seen: Counter[str] = Counter()
    way_through_class = {}
    for lesson_id, label in mixed:
        way_through_class[lesson_id] = (seen[label] + 0.5) / sizes[label]
        seen[label] += 1
    order = sorted(way_through_class, key=way_through_class.__getitem__)
    order += [lesson_id for lesson_id, _ in lessons[len(mixed) :]]
    for start in range(0, len(order), BATCH):
        ids = order[start : start + BATCH]
        found = Lesson.objects.in_bulk(ids)
        yield [found[lesson_id] for lesson_id in ids if lesson_id in found]


def _take_up_tokens(classifier: Classifier, message_ids: list[int]) -> bool:
    """Copy these messages' new tokens into their lessons. False if one of them has been deleted."""
    tokens = Reading.objects.filter(pk=OuterRef("message_id")).values("tokens")
    lessons = classifier.lessons.filter(message__among=message_ids)
    return lessons.update(tokens=Subquery(tokens), tokeniser_version=TOKENISER_VERSION) == len(message_ids)
