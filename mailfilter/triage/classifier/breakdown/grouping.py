"""The terms of a score as a tree: groups, clues, words and tokens. Each level is the sum of the next."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from django.utils.text import Truncator

from mailfilter.bayes import Contribution, Explanation
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import Span, files_by_token, locate_subject_words, locate_words
from mailfilter.senders.traits import PREFIX as TRAIT_PREFIX

from .naming import show_token
from .phrases import find_phrases, is_in_frame
from .topics import FROM, ClueKind, Topic, topics_of

LONGEST_NAME = 40
PHRASED_CHARACTERS = 30_000
"""Of a text. A word that stands only further down keeps a row of its own."""


@dataclass(frozen=True, slots=True)
class Clue:
    """One term of the score, or several under one name."""

    name: str
    terms: tuple[Contribution, ...]
    parts: tuple["Clue", ...] = ()
    """Strongest first. A single term has none."""
    note: str = ""
    quote: str = ""
    """What the message itself shows of it, if that is something a person would know again."""
    place: tuple[int, int] | None = None
    """Of a phrase, in the subject or the text."""
    file: str = ""
    """The attached file that it was read from, if the message itself lacks it."""

    @property
    def contribution(self) -> float:
        return math.fsum(one.contribution for one in self.terms)

    @property
    def shared(self) -> float:
        return math.fsum(one.shared for one in self.terms)

    @property
    def starter(self) -> float:
        return math.fsum(one.starter for one in self.terms)

    @property
    def is_trait(self) -> bool:
        """Its name is then a sentence."""
        return not self.parts and self.terms[0].token.startswith(TRAIT_PREFIX)

    @property
    def tokens(self) -> list[str]:
        return [one.token for one in self.terms]


Groups = dict[ClueKind, Clue]
"""Always all of them, in the order of `ClueKind`."""


def group(explanation: Explanation, parsed: ParsedMessage) -> Groups:
    """With the prior, the groups add up to the log-odds. Tokens with no say are left out."""
    topics = topics_of([one.token for one in explanation.contributions])
    sender_name = Truncator(_legible(parsed.from_name)).chars(LONGEST_NAME)
    leaves: dict[Topic, list[Clue]] = defaultdict(list)
    for one in explanation.contributions:
        if one.contribution:
            shown = show_token(one.token, sender_name)
            leaves[topics[one.token]].append(Clue(shown.word, (one,), note=shown.source))
    texts = {
        ClueKind.SUBJECT: (parsed.subject, locate_subject_words),
        ClueKind.WORDING: (parsed.seen_text or parsed.text, locate_words),
    }
    groups, files = {}, files_by_token(parsed)
    for kind in ClueKind:
        rows = {topic: _row(topic, found, parsed) for topic, found in leaves.items() if topic.kind is kind}
        clues = _phrased(rows, *texts[kind]) if kind in texts else rows.values()
        groups[kind] = _joined(str(kind.label), (_with_file(clue, files) for clue in clues))
    return groups


def _with_file(clue: Clue, files: dict[str, str]) -> Clue:
    name = next((files[token] for token in clue.tokens if token in files), "")
    return replace(clue, file=_legible(name)) if name else clue


def _row(topic: Topic, leaves: list[Clue], parsed: ParsedMessage) -> Clue:
    if topic.title:
        return replace(
            _joined(topic.name, leaves), quote=_legible(parsed.from_address) if topic == FROM else ""
        )
    if topic.kind is ClueKind.SENDER or leaves[0].is_trait:
        return leaves[0]
    # The longest is the link's host, where the others are the domains above it.
    name = max((leaf.name for leaf in leaves), key=len) if topic.kind is ClueKind.LINKS else topic.name
    row = leaves[0] if len(leaves) == 1 else _joined(name, leaves)
    if row.tokens == [topic.word]:
        # That it is a word of the text goes without saying.
        row = replace(row, note="")
    return replace(row, quote=_legible(row.name))


def _phrased(rows: dict[Topic, Clue], text: str, locate: Callable[[str], list[Span]]) -> Iterator[Clue]:
    words = {topic.word: row for topic, row in rows.items() if not topic.title}
    weights = {word: row.contribution for word, row in words.items()}
    for phrase in find_phrases(text, locate(text[:PHRASED_CHARACTERS]) if words else [], weights):
        parts = [words.pop(word) for word in phrase.words]
        written = _legible(text[phrase.start : phrase.end]) or parts[0].name
        clue = parts[0] if len(parts) == 1 else _joined(written, parts)
        quote = "" if is_in_frame(phrase, text) else written
        yield replace(clue, quote=quote, place=(phrase.start, phrase.end))
    yield from words.values()
    yield from (row for topic, row in rows.items() if topic.title)


def _joined(name: str, parts: Iterable[Clue]) -> Clue:
    ordered = tuple(sorted(parts, key=lambda part: -abs(part.contribution)))
    return Clue(name, tuple(term for part in ordered for term in part.terms), ordered)


def _legible(written: str) -> str:
    """A direction mark from the sender would turn the rest of a sentence around."""
    return "".join(filter(str.isprintable, " ".join(written.split())))
