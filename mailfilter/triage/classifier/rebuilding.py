"""Learning everything again from the lessons, in their order and with today's tokeniser."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery

from mailfilter.bayes import TokenCounts
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, ClassifierKind, Lesson, Reading

from ..core import queue
from ..core.locks import lock_classifier
from .counts import model_over, save_counts
from .learning import recorded_run
from .reading import stored_tokens, unpack

BATCH = 500
FEW_LABELS = 5
SMALL_SHARE = 0.05

Pause = Callable[[], None]
"""Called between batches, while no lock is held."""


def request_rebuild(owner_id: int, *kinds: str) -> None:
    """Of the classifiers of these kinds, or of both."""
    for classifier in Classifier.objects.filter(owner_id=owner_id, kind__in=kinds or ClassifierKind).order_by(
        "pk"
    ):
        Classifier.objects.filter(pk=classifier.pk).update(needs_rebuild=True)
        queue.wake_for_job("rebuild", classifier.pk)


def mix_in_sorted_labels(classifier_id: int, number: int, pause: Pause = lambda: None) -> None:
    """Rebuild now, after `number` labels that came one class at a time, as folders of mail do.

    Learning by margin needs the classes to take turns: otherwise the last outweighs those before it.
    """
    classifier = Classifier.objects.get(pk=classifier_id)
    if number >= max(FEW_LABELS, SMALL_SHARE * sum(classifier.examples.values())):
        last = classifier.lessons.aggregate(last=Max("pk", default=0))["last"]
        Classifier.objects.filter(pk=classifier_id).update(mixed_through=last, needs_rebuild=True)
        rebuild(classifier_id, pause)


def rebuild(classifier_id: int, pause: Pause = lambda: None) -> bool:
    """Replay outside the lock, so that corrections go on, and then take in the lessons that they added.

    False, with nothing changed, if a lesson was withdrawn meanwhile. The sweep then asks again.
    """
    classifier = Classifier.objects.select_related("owner__profile").get(pk=classifier_id)
    with recorded_run(classifier_id, is_rebuild=True) as run:
        replay = _Replay(classifier)
        for ids in _in_replay_order(classifier):
            replay.learn(ids)
            pause()
        with transaction.atomic():
            is_saved = replay.save(lock_classifier(classifier_id))
            transaction.set_rollback(not is_saved)
        run.labels = len(replay.weights)
    return is_saved


class _Replay:
    def __init__(self, classifier: Classifier) -> None:
        self._model = model_over(TokenCounts(), classifier)
        self._mixed_through = classifier.mixed_through
        self._retokenised: list[int] = []
        self.weights: dict[int, int] = {}

    def learn(self, lesson_ids: Sequence[int]) -> None:
        found = Lesson.objects.in_bulk(lesson_ids)
        lessons = [found[lesson_id] for lesson_id in lesson_ids if lesson_id in found]
        fresh = stored_tokens(
            {
                one.message_id
                for one in lessons
                if one.message_id and one.tokeniser_version != TOKENISER_VERSION
            }
        )
        self._retokenised += list(fresh)
        for lesson in lessons:
            tokens = fresh.get(lesson.message_id or 0, unpack(lesson.tokens))
            self.weights[lesson.pk] = self._model.learn(tokens, lesson.label)

    def save(self, locked: Classifier) -> bool:
        stored = dict(locked.lessons.values_list("pk", "weight"))
        if self.weights.keys() - stored.keys() or locked.mixed_through != self._mixed_through:
            return False
        for ids in _batches(sorted(stored.keys() - self.weights.keys())):
            self.learn(ids)
        if not _take_up_tokens(locked, self._retokenised):
            return False
        reweighed = defaultdict(list)
        for lesson_id, weight in self.weights.items() - stored.items():
            reweighed[weight].append(lesson_id)
        for weight, ids in reweighed.items():
            Lesson.objects.filter(pk__among=ids).update(weight=weight)
        save_counts(locked, self._model.counts, locked.token_counts.values_list("token", "label", "count"))
        Classifier.objects.filter(pk=locked.pk).update(needs_rebuild=False)
        return True


def _in_replay_order(classifier: Classifier) -> Iterator[list[int]]:
    lessons = list(classifier.lessons.order_by("pk").values_list("pk", "label"))
    mixed = [lesson for lesson in lessons if lesson[0] <= classifier.mixed_through]
    sizes = Counter(label for _, label in mixed)
    seen: Counter[str] = Counter()
    way_through_class = {}
    for lesson_id, label in mixed:
        way_through_class[lesson_id] = (seen[label] + 0.5) / sizes[label]
        seen[label] += 1
    order = sorted(way_through_class, key=way_through_class.__getitem__)
    return _batches(order + [lesson_id for lesson_id, _ in lessons[len(mixed) :]])


def _batches(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _take_up_tokens(classifier: Classifier, message_ids: list[int]) -> bool:
    """Copy these messages' new tokens into their lessons. False if one of them has been deleted."""
    tokens = Reading.objects.filter(pk=OuterRef("message_id")).values("tokens")
    lessons = classifier.lessons.filter(message__among=message_ids)
    return lessons.update(tokens=Subquery(tokens), tokeniser_version=TOKENISER_VERSION) == len(message_ids)
