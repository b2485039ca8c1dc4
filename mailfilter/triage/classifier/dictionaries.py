"""The dictionaries against which lessons are compressed. A new one follows the mail as it changes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from django.db import connection

from mailfilter.models import Classifier, CompressionDictionary, Lesson
from mailfilter.models.compression import compresses_text

from .reading import pack, unpack

FIRST_AT = 100
"""In lessons. The next comes when their number has doubled, or has grown by `RENEWED_AFTER`."""
RENEWED_AFTER = 1000
_SAMPLE = 500
_SAMPLED_CHARACTERS = 20_000
_LARGEST = 200_000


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
    sample += classifier.lessons.order_by("-pk").values_list("facts", "tokens")[: _SAMPLE - len(sample)]
    return classifier.dictionaries.create(lesson_count=count, content=_shared_lines(map(pack, sample)))


def drop_unused_dictionaries(classifier: Classifier) -> None:
    """The caller holds the classifier's lock."""
    used = classifier.lessons.exclude(dictionary=None).values("dictionary")
    classifier.dictionaries.exclude(pk__in=used).delete()


def _shared_lines(sample: Iterable[str]) -> bytes:
    """In the order in which they were met, so that a whole run of them can be referred to at once."""
    holders = Counter(chain.from_iterable(unpack(packed[:_SAMPLED_CHARACTERS]) for packed in sample))
    return pack(line for line, held in holders.items() if held > 1).encode()[:_LARGEST]
