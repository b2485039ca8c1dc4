"""Learning everything again from the lessons, in their order and with today's tokeniser."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet

from mailfilter.bayes import TokenCounts
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier, ClassifierKind, Lesson

from ..core import bulk, jobs
from ..core.batches import slices
from ..core.jobs import Steps
from ..core.locks import lock_classifier
from .counts import load_model, model_over, save_counts
from .learning import recorded_run
from .reading import unpack
from .rereading import mixed_evenly, rereading
from .senders import recounting_senders
from .trainer import Trainer

BATCH = 500
FEW_LABELS = 5
SMALL_SHARE = 0.05
ATTEMPTS = 3
"""To reach the new counts in short transactions. Damage, or corrections without pause, take one long one."""

Pause = Callable[[], None]
"""Called between batches, while no lock is held."""


def request_rebuild(owner_id: int, *kinds: str) -> None:
    """Of the classifiers of these kinds, or of all."""
    classifiers = Classifier.objects.filter(owner_id=owner_id, kind__in=kinds or ClassifierKind)
    for classifier_id in classifiers.order_by("pk").values_list("pk", flat=True):
        _note_request(classifier_id)
        jobs.call(REBUILD, classifier_id)


def rebuild(classifier_id: int, pause: Pause = lambda: None) -> None:
    """Rebuild now, while corrections go on."""
    for _ in jobs.holding(REBUILD.name, classifier_id, _rebuilding(classifier_id)):
        pause()


def mixing_in(classifier_id: int, number: int) -> Steps:
    """Rebuild after `number` labels that came one class at a time, as folders of mail do.

    Learning by margin needs the classes to take turns: otherwise the last outweighs those before it.
    """

    def steps() -> Steps:
        _note_request(
            classifier_id, mixed_through=classifier.lessons.aggregate(last=Max("pk", default=0))["last"]
        )
        yield from _rebuilding(classifier_id)

    classifier = Classifier.objects.get(pk=classifier_id)
    if number >= max(FEW_LABELS, SMALL_SHARE * sum(classifier.examples.values())):
        yield from jobs.holding(REBUILD.name, classifier_id, steps())


def _note_request(classifier_id: int, **changes: int) -> None:
    Classifier.objects.filter(pk=classifier_id).update(
        needs_rebuild=True, rebuild_requests=F("rebuild_requests") + 1, **changes
    )


def _outdated() -> QuerySet[Classifier]:
    return Classifier.objects.filter(Q(needs_rebuild=True) | ~Q(tokeniser_version=TOKENISER_VERSION))


def _rebuilding(classifier_id: int) -> Steps:
    """Replay outside the lock, and then take in what corrections have changed meanwhile."""
    classifier = Classifier.objects.select_related("owner__profile").get(pk=classifier_id)
    with recorded_run(classifier_id, is_rebuild=True) as run:
        yield from recounting_senders(classifier)
        yield from rereading(classifier)
        replay = _Replay(classifier)
        unreplayed = _in_replay_order(classifier)
        for attempt in count(1):
            for ids in slices(unreplayed, BATCH):
                replay.learn(ids)
                yield
            yield from replay.reweighing()
            is_stored = replay.is_stored()
            if not is_stored and attempt < ATTEMPTS:
                unreplayed = replay.drop_withdrawn()
                continue
            with transaction.atomic():
                locked = lock_classifier(classifier_id)
                unreplayed = [] if is_stored else replay.drop_withdrawn()
                if len(unreplayed) <= BATCH:
                    replay.learn(unreplayed)
                    replay.save(locked, is_stored)
                    break
        run.labels = len(replay)


REBUILD = jobs.Job("rebuild", _outdated, _rebuilding)


class _Replayed(NamedTuple):
    label: str
    tokeniser_version: int
    weight: int
    tokens: list[str]
    """Empty where the weight is 0, as there is then nothing to take away."""


class _Replay:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._model = model_over(TokenCounts(), classifier)
        self._replayed: dict[int, _Replayed] = {}

    def __len__(self) -> int:
        return len(self._replayed)

    def learn(self, lesson_ids: Sequence[int]) -> None:
        found = Lesson.objects.in_bulk(lesson_ids)
        for lesson in filter(None, map(found.get, lesson_ids)):
            tokens = unpack(lesson.tokens)
            weight = self._model.learn(tokens, lesson.label)
            kept = list(map(sys.intern, tokens)) if weight else []
            self._replayed[lesson.pk] = _Replayed(lesson.label, lesson.tokeniser_version, weight, kept)

    def drop_withdrawn(self) -> list[int]:
        """Unlearn the lessons that are gone or changed, and return the ids of those not yet replayed."""
        stored = dict(self._classifier.lessons.values_list("pk", "tokeniser_version"))
        for lesson_id, one in list(self._replayed.items()):
            if stored.get(lesson_id) != one.tokeniser_version:
                self._model.unlearn(one.tokens, one.label, one.weight)
                del self._replayed[lesson_id]
        return sorted(stored.keys() - self._replayed.keys())

    def reweighing(self) -> Steps:
        """Give the lessons their new weights, and so the counts their new values, a batch at a time."""

        def steps(lesson_ids: Sequence[int]) -> Steps:
            for ids in slices(lesson_ids, bulk.BATCH_SIZE):
                with transaction.atomic():
                    locked = lock_classifier(self._classifier.pk)
                    digests = dict(locked.lessons.filter(pk__among=ids).values_list("digest", "pk"))
                    trainer = Trainer(locked, digests, [])
                    for digest, lesson_id in digests.items():
                        trainer.reweigh(digest, self._replayed[lesson_id].weight)
                    trainer.save()
                yield

        if ids := self._reweighed():
            # Under the lease of judging again, so that no mail follows a model that is half reweighed.
            yield from jobs.holding(bulk.REJUDGE_JOB, self._classifier.owner_id, steps(ids), "learning")

    def _reweighed(self) -> list[int]:
        """In the order of the replay, so that the classes advance together."""
        stored = dict(self._classifier.lessons.values_list("pk", "weight"))
        return [pk for pk, one in self._replayed.items() if stored.get(pk, one.weight) != one.weight]

    def is_stored(self) -> bool:
        """It needs no lock: whatever is learned after this moment is learned on top of the new counts."""
        ours, stored = self._model.counts, Classifier.objects.get(pk=self._classifier.pk)
        if (stored.vocabulary_size, Counter(stored.totals), Counter(stored.examples)) != (
            ours.vocabulary_size,
            Counter(dict(zip(ours.classes, ours.totals.tolist(), strict=True))),
            Counter(dict(zip(ours.classes, ours.examples.tolist(), strict=True))),
        ):
            return False
        cells = set(stored.token_counts.values_list("token", "label", "count"))
        return cells == set(ours.cells())

    def save(self, locked: Classifier, is_stored: bool) -> None:
        if is_stored:
            save_counts(locked, load_model(locked, []).counts, [])  # for a new version
        else:
            reweighed = defaultdict(list)
            for lesson_id in self._reweighed():
                reweighed[self._replayed[lesson_id].weight].append(lesson_id)
            for weight, ids in reweighed.items():
                Lesson.objects.filter(pk__among=ids).update(weight=weight)
            save_counts(
                locked, self._model.counts, locked.token_counts.values_list("token", "label", "count")
            )
        Classifier.objects.filter(pk=locked.pk).update(
            needs_rebuild=locked.rebuild_requests != self._classifier.rebuild_requests,
            tokeniser_version=TOKENISER_VERSION,
        )


def _in_replay_order(classifier: Classifier) -> list[int]:
    mixed: dict[str, list[int]] = defaultdict(list)
    later: list[int] = []
    for lesson_id, label in classifier.lessons.order_by("pk").values_list("pk", "label"):
        (mixed[label] if lesson_id <= classifier.mixed_through else later).append(lesson_id)
    return mixed_evenly(mixed.values()) + later
