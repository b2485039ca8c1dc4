"""The tokens that the starter may hold: those that mean the same in anyone's mail, and tell of nobody."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from fugashi import Tagger

from mailfilter.mail.tokens import TokenSource, describe_token

from .sources import Sample, Source

FEWEST_SENDERS = 4
_WORDS = (TokenSource.BODY, TokenSource.SUBJECT, TokenSource.OPENING, TokenSource.CAPITALS)
_OF_THE_CORPUS = ("signed", "thread", "links_unencrypted", "one_click")
"""Traits that tell more of a corpus's age, or of the list that carried it, than of its mail."""


def vocabulary_of(samples: Mapping[Source, Sequence[Sample]]) -> set[str]:
    senders: dict[str, set[str]] = defaultdict(set)
    origins: dict[str, set[str]] = defaultdict(set)
    for source, some in samples.items():
        for sample in some:
            for token in sample.mail.tokens:
                origins[token].add(source.origin)
                if len(senders[token]) < FEWEST_SENDERS:
                    senders[token].add(sample.sender)
    words = _CommonWords([sample for some in samples.values() for sample in some])
    vocabulary = set()
    for token in (token for token in senders if len(senders[token]) == FEWEST_SENDERS):
        name = describe_token(token)
        if name.source in _WORDS:
            # No two corpora share a script other than Latin, so there the senders must do.
            is_kept = name.word.lower() in words and (len(origins[token]) > 1 or not token.isascii())
        elif name.source is TokenSource.TRAIT:
            is_kept = not name.word.startswith(_OF_THE_CORPUS)
        else:
            is_kept = name.source in (TokenSource.PUNCTUATION, TokenSource.LANGUAGE, TokenSource.FORM)
        if is_kept:
            vocabulary.add(token)
    return vocabulary


class _CommonWords:
    """Those that are no name of a person, a place or a brand, and no number or address."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._spellings: Counter[str] = Counter()
        for sample in samples:
            self._spellings.update(sample.spellings)
        self._names = frozenset().union(*(sample.names for sample in samples))
        self._tagger = Tagger()

    def __contains__(self, word: str) -> bool:
        if not word.replace("'", "").isalpha():
            return False
        if word == word.upper():
            # Its script has no capitals, so the dictionary must tell.
            return not any(part.feature.pos2 == "固有名詞" for part in self._tagger(word))
        small, capital = self._spellings[word], self._spellings[word.capitalize()]
        return small >= max(2, capital if word in self._names else capital / 3)
