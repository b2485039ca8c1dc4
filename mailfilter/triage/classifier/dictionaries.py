"""The dictionaries against which lessons are compressed. A new one follows the mail as it changes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain

from django.db import connection, transaction

from mailfilter.models import Classifier, CompressionDictionary, Lesson
from mailfilter.models.compression import compresses_text

from ..core.batches import slices
from ..core.jobs import give_way
from ..core.locks import lock_classifier
from .reading import pack, unpack

FIRST_AT = 100
"""In lessons. The next comes when their number has doubled, or has grown by `RENEWED_AFTER`."""
RENEWED_AFTER = 1000
_SAMPLE = 500
_SAMPLED_CHARACTERS = 20_000
_LARGEST = 200_000
_RETIRED = 0
"""As a dictionary's `lesson_count`. No further lesson is stored against it."""
_REWRITTEN_AT_ONCE = 100


def dictionary_for(classifier: Classifier, unwritten: Sequence[Lesson]) -> CompressionDictionary | None:
    """For lessons that are about to be stored. The caller holds the classifier's lock."""
    count = sum(classifier.examples.values()) + len(unwritten)
    if not unwritten or count < FIRST_AT or not compresses_text(connection):
        return None
    latest = classifier.dictionaries.order_by("created_at").last()
    if latest and abs(count - latest.lesson_count) < min(latest.lesson_count, RENEWED_AFTER):
        return latest
    drop_unused_dictionaries(classifier)
    sample = [(lesson.facts, lesson.tokens) for lesson in unwritten[-_SAMPLE:]]
    others = classifier.lessons.exclude(pk__among=[lesson.pk for lesson in unwritten if lesson.pk])
    sample += others.order_by("-pk").values_list("facts", "tokens")[: _SAMPLE - len(sample)]
    return classifier.dictionaries.create(lesson_count=count, content=_shared_lines(map(pack, sample)))


def drop_unused_dictionaries(classifier: Classifier) -> None:
    """The caller holds the classifier's lock."""
    used = classifier.lessons.exclude(dictionary=None).values("dictionary")
    classifier.dictionaries.exclude(pk__in=used).delete()


def retire_dictionaries(classifier: Classifier, digests: Collection[str]) -> None:
    """Those that may hold these messages' words. Call it under the lock, before their feedback goes."""
    said = classifier.feedback.filter(digest__among=digests)
    if first := said.order_by("created_at").values_list("created_at", flat=True).first():
        classifier.dictionaries.filter(created_at__gte=first).update(lesson_count=_RETIRED)


def replace_retired_dictionaries() -> None:
    """Store their lessons again, a short transaction at a time, and drop them."""
    retired = CompressionDictionary.objects.filter(lesson_count=_RETIRED)
    for classifier_id in set(retired.values_list("classifier", flat=True)):
        lessons = Lesson.objects.filter(classifier=classifier_id, dictionary__in=retired)
        with suppress(Classifier.DoesNotExist):  # Its account was deleted meanwhile.
            for ids in slices(list(lessons.values_list("pk", flat=True)), _REWRITTEN_AT_ONCE):
                with transaction.atomic():
                    _store_again(lock_classifier(classifier_id), list(lessons.filter(pk__among=ids)))
                give_way()
            with transaction.atomic():
                drop_unused_dictionaries(lock_classifier(classifier_id))


def _store_again(classifier: Classifier, lessons: Sequence[Lesson]) -> None:
    dictionary = dictionary_for(classifier, lessons)
    for lesson in lessons:
        lesson.dictionary = dictionary
        lesson.save(update_fields=["dictionary", "tokens", "facts"])


def _shared_lines(sample: Iterable[str]) -> bytes:
    """In the order in which they were met, so that a whole run of them can be referred to at once."""
    holders = Counter(chain.from_iterable(unpack(packed[:_SAMPLED_CHARACTERS]) for packed in sample))
    return pack(line for line, held in holders.items() if held > 1).encode()[:_LARGEST]
