"""The user's labelled messages that are most like a given one. They take no part in its score.

The search index finds those that share its rarest words, and the best of these are compared word for word.
"""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain

from django.db.models import F
from django.db.models.expressions import RawSQL

from mailfilter.mail.search_terms import terms_of
from mailfilter.models import Message
from mailfilter.models.search import ids_with_any_term

from .counts import classifier_of, occurrences
from .reading import stored_tokens, tokens_as_stored

MOST_SHOWN = 3
LEAST_LIKENESS = 0.1
LEAST_SHARED_WORDS = 4
_PROBES = 16
_READ_BY_A_PROBE = 2000
_FOUND_BY_A_PROBE = 50
_COMPARED = 12
_FEW_HOLDERS = 3
_SHORTEST_ASCII_WORD = 4


@dataclass(frozen=True, slots=True)
class Similar:
    message: Message
    likeness: float
    """The cosine of the two sets of words, in which a rare word weighs more. 1 is the same words."""


def similar_messages(message: Message) -> list[Similar]:
    """The most alike first, and none where none is really alike."""
    words = _words(stored_tokens([message.pk]).get(message.pk, ()))
    classifier = classifier_of(message.owner_id)
    counts = occurrences(classifier, words)
    # Its own lesson would make a word that nothing else has look like a rare one that is shared.
    own_weight = classifier.lessons.filter(digest=message.digest).values_list("weight", flat=True).first()
    ids = _candidates(message, _probes({word: counts[word] - (own_weight or 0) for word in words}))
    if not ids:
        return []
    # As they are stored: reading each again after a change of tokeniser would hold up the page.
    others = {pk: _words(tokens) for pk, tokens in tokens_as_stored(ids).items()}
    holders = Counter(chain(words, *others.values()))
    counts.update(occurrences(classifier, holders.keys() - words))
    weights = _squared_weights(counts, holders)
    likeness = {pk: _cosine(words, other, weights) for pk, other in others.items()}
    alike = [pk for pk in ids if likeness.get(pk, 0) >= LEAST_LIKENESS]
    best = sorted(alike, key=lambda pk: (likeness[pk], pk), reverse=True)[:MOST_SHOWN]
    found = Message.objects.in_bulk(best)
    return [Similar(found[pk], likeness[pk]) for pk in best if pk in found]


def _words(tokens: Iterable[str]) -> set[str]:
    """Of the subject and the text. Mail that only came by the same route is not alike to a reader."""
    return {token for token in tokens if ":" not in token and not _is_slight(token)}


def _is_slight(word: str) -> bool:
    """Such as "the" and "at", which a young model has not yet counted as common."""
    return len(word) < _SHORTEST_ASCII_WORD and word.isascii()


def _probes(counts: dict[str, int]) -> list[str]:
    """Search terms for the rarest words.

    A word that was never counted may be noise, or be shared with mail that had nothing to teach. So those
    get half of the places. Ties go by a hash, which spreads the choice over the text.
    """
    rarest = sorted(counts, key=lambda word: (max(counts[word], 0), zlib.crc32(word.encode())))
    uncounted = [word for word in rarest if counts[word] <= 0]
    counted = rarest[len(uncounted) :]
    chosen = [*uncounted[: max(_PROBES // 2, _PROBES - len(counted))], *counted][:_PROBES]
    return list(dict.fromkeys(max(terms, key=len) for word in chosen if (terms := terms_of(word).split())))


def _candidates(message: Message, probes: Collection[str]) -> list[int]:
    """Each term votes for the newest that have it, and for less the more of them there are."""
    # As a sum, so that the database begins with the term's few messages and not with all of the owner's.
    own = Message.objects.alias(whose=F("owner_id") + 0).filter(whose=message.owner_id)
    labelled = own.exclude(label="").exclude(pk=message.pk).order_by("-pk").values_list("pk", flat=True)
    votes: dict[int, float] = {}
    for term in probes:
        ids = list(labelled.filter(pk__in=_newest_with(term))[:_FOUND_BY_A_PROBE])
        for pk in ids:
            votes[pk] = votes.get(pk, 0) + 1 / math.log(2 + len(ids))
    return sorted(votes, key=lambda pk: (votes[pk], pk), reverse=True)[:_COMPARED]


def _newest_with(term: str) -> RawSQL:
    """Limited, because a word that is rare in the lessons can be in all of the mail."""
    every = ids_with_any_term([term])
    return RawSQL(
        f"SELECT * FROM ({every.sql}) AS found ORDER BY 1 DESC LIMIT {_READ_BY_A_PROBE}", every.params
    )


def _squared_weights(counts: Counter[str], holders: Counter[str]) -> dict[str, float]:
    """Less for a word that the model has often counted, and for one that many of those compared hold.

    The model learns little from mail that it knows well, so it takes a list's footer for rare words.
    """
    commonest = max(counts.values(), default=0)
    return {
        word: math.log((commonest + 2) / (counts[word] + 1)) ** 2 / max(1, held / _FEW_HOLDERS) ** 2
        for word, held in holders.items()
    }


def _cosine(one: set[str], other: set[str], squared_weights: dict[str, float]) -> float:
    shared = one & other
    if len(shared) < LEAST_SHARED_WORDS:
        return 0.0
    both, first, second = (
        math.fsum(map(squared_weights.__getitem__, words)) for words in (shared, one, other)
    )
    return min(1.0, both / math.sqrt(first * second))
