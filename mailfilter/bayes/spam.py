"""The default model as it tells spam from good mail."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from . import kinds
from .advisers import COLLEAGUES, STARTER, Adviser
from .base import Contribution, Explanation, Floats
from .counts import TokenCounts
from .document import text_of
from .multinomial import Multinomial, MultinomialSettings
from .sections import HEADER, KINDS, LAYOUT, TEXT, TRAITS, Codes, Sections

SPAM = "spam"
HAM = "ham"

_ONE_CLASS_LIMIT = 2.5
"""In log-odds. A kind of mail met in one class only can bring the score this far, which is short of Spam."""
SHORTEST_PADDED = 150
"""In words. A shorter text is always read whole."""
_ENOUGH = 2.75
"""A text that scores this much as a whole is not searched."""
_PASSAGE_HEAD_START = 60
_PASSAGE_GATE = 3.6
"""What a passage and the header must score together, for the passage to decide."""
_SUSPICION = 2.0
_PASSAGE_GAP = 2.0
"""How far above the whole text a passage must score."""
_PADDING_CREDIT = 4.0
"""Spam whose text earns more credit than this is taken for padded, even if no passage gave it away."""
_NEW_WORD_RATIO = 0.5
"""In a text that is known to hide spam, words never seen are more likely the spam than the padding."""
_BLOCK = 100
"""A word counts once in this many, or repeating one would stretch a passage over all the padding."""


@dataclass(frozen=True, slots=True)
class Terms:
    """Each token's contribution to the log-odds of spam."""

    tokens: Sequence[str] = ()
    codes: Codes = field(default_factory=lambda: np.zeros(0, np.intp))
    values: Floats = field(default_factory=lambda: np.zeros(0))
    advice: dict[str, Floats] = field(default_factory=dict)
    """The part of the values that came from each adviser."""
    by_passage: bool = False
    """One passage stands for the text, and the rest is taken for padding."""

    @property
    def log_odds(self) -> float:
        return float(self.values.sum())

    def of_section(self, code: int) -> float:
        return float(self.values @ (self.codes == code))

    def strongest(self, number: int | None = None) -> list[Contribution]:
        order = np.argsort(-np.abs(self.values), kind="stable")[:number]
        none = np.zeros(len(self.tokens))
        columns = (self.values, self.advice.get(COLLEAGUES, none), self.advice.get(STARTER, none))
        tokens = [self.tokens[at] for at in order.tolist()]
        return list(map(Contribution, tokens, *(column[order].tolist() for column in columns)))


class SpamModel(Multinomial):
    """It weighs sections apart, sees through padding, and blends in its advisers.

    A `Document` is searched for a passage, and a plain list of tokens is read whole. The advisers have no
    say in what is learned, so lessons never depend on anyone else's.
    """

    def __init__(
        self,
        counts: TokenCounts,
        settings: MultinomialSettings,
        sections: Sections,
        ignored: Set[str] = frozenset(),
        advisers: Sequence[Adviser] = (),
    ) -> None:
        """The advisers come nearest first: colleagues know the user's mail better than the starter."""
        super().__init__(counts, settings, ignored)
        self.sections, self.advisers = sections, advisers
        self._ham, self._spam = counts.column(HAM), counts.column(SPAM)

    def advised_by(self, *advisers: Adviser) -> "SpamModel":
        """Over the same counts, so it follows this model as that learns."""
        return SpamModel(self.counts, self.settings, self.sections, self.ignored, advisers)

    def terms(self, features: Sequence[str], *, is_suspect: bool = False) -> Terms:
        """Of the whole message, unless one passage of its text stands far from the rest.

        A passage needs less to decide if the message `is_suspect` for another reason.
        """
        tokens = self.heeded(features)
        whole = self._terms_of(tokens)
        if len(text_of(tokens)) < SHORTEST_PADDED or (of_text := whole.of_section(TEXT)) >= _ENOUGH:
            return whole
        reduced = replace(self._terms_of(self._without_padding(whole, text_of(tokens))), by_passage=True)
        size = max(int(np.count_nonzero(reduced.codes == TEXT)), 1)
        passage = (
            reduced.of_section(TEXT) * (size / (size + _PASSAGE_HEAD_START)) ** self.settings.length_exponent
        )
        doubt = whole.of_section(HEADER) + whole.of_section(TRAITS) + _SUSPICION * is_suspect
        # Advisers know no headers, so a new user's header cannot vouch for a newsletter.
        doubt -= max((one.share(int(self.counts.examples.min())) for one in self.advisers), default=0)
        return reduced if passage + doubt > _PASSAGE_GATE and passage - of_text > _PASSAGE_GAP else whole

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        terms = self.terms(features)
        return terms.tokens, np.outer(terms.values, np.arange(len(self.classes)) == self._spam)

    def explain(self, features: Sequence[str], label: str = SPAM, against: str = HAM) -> Explanation:
        if label != SPAM:
            return super().explain(features, label, against)
        terms = self.terms(features)
        return Explanation(SPAM, HAM, 0.0, tuple(terms.strongest()), math.fsum(terms.values.tolist()))

    def lesson_from(self, features: Sequence[str], label: str) -> Sequence[str]:
        """Padded spam teaches its worst passage, or its padding would turn against good mail."""
        if label != SPAM or len(text_of(features)) < SHORTEST_PADDED:
            return features
        alone = self.advised_by()
        whole = alone._terms_of(features)
        credit = -whole.of_section(TEXT)
        if credit > _PADDING_CREDIT or (credit > 0 and alone.terms(features, is_suspect=True).by_passage):
            return alone._without_padding(whole, text_of(features), _NEW_WORD_RATIO)
        return list(features)

    def weights(self, tokens: Sequence[str]) -> Floats:
        return self._weights_of(self.sections.codes_of(tokens))

    def _weights_of(self, codes: Codes) -> Floats:
        return self.sections.weights(codes, self.settings.slope, self.settings.length_exponent)

    def _leads(self, tokens: Sequence[str], label: str) -> Iterator[float]:
        alone, codes = self.advised_by(), self.sections.codes_of(tokens)
        while True:
            log_odds = alone._terms_of(tokens, codes).log_odds
            yield log_odds if label == SPAM else -log_odds

    def _terms_of(self, tokens: Sequence[str], codes: Codes | None = None) -> Terms:
        codes = self.sections.codes_of(tokens) if codes is None else codes
        weights = self._weights_of(codes)
        ratios, unheard, advice = self._ratios(tokens, codes, _among(tokens, codes == KINDS))
        score, more = float(ratios @ weights), float(unheard @ weights)
        room = min(max(_ONE_CLASS_LIMIT - score * math.copysign(1, more), 0), _ONE_CLASS_LIMIT)
        little = room / abs(more) if abs(more) > room else 1.0
        advice = {name: part * weights for name, part in advice.items()}
        return Terms(tokens, codes, (ratios + little * unheard) * weights, advice)

    def _ratios(
        self, tokens: Sequence[str], codes: Codes, of_kinds: Sequence[str]
    ) -> tuple[Floats, Floats, dict[str, Floats]]:
        """Each token's lean to spam, the lean for which its kind has no say, and the advisers' parts."""
        rows = self.counts.of(tokens)
        likelihoods = self._likelihoods_of(rows)
        own = likelihoods[:, self._spam] - likelihoods[:, self._ham]
        heard = self._says(tokens, codes, self._own_says(of_kinds))
        ratios, advice = own * heard, dict[str, Floats]()
        if not self.advisers:
            return ratios, own * (1 - heard), advice
        labels, known = int(self.counts.examples.min()), heard * self._say(rows, likelihoods)[:, 0]
        for adviser in self.advisers:
            theirs, share = adviser.ratios_of(tokens), adviser.share(labels)
            says = {kind: adviser.says.get(kind, 1.0) for kind in of_kinds}
            # It has seen enough mail for its traits to hold in any language.
            say = np.maximum(self._says(tokens, codes, says), codes == TRAITS)
            known_to_it = say * (theirs != 0)
            kept = 1 - share * known_to_it
            advice = {name: part * kept for name, part in advice.items()}
            # Beside its share, it speaks for whatever those before it have not been taught.
            advice[adviser.name] = theirs * say * (1 - (1 - share) * known)
            ratios = ratios * kept + advice[adviser.name]
            heard, known, labels = (
                np.maximum(heard, say),
                np.maximum(known, known_to_it),
                labels + adviser.labels,
            )
        return ratios, own * (1 - heard), advice

    def _own_says(self, of_kinds: Sequence[str]) -> dict[str, float]:
        spam, ham, totals = self._spam, self._ham, self.counts.totals.tolist()
        if not (self.advisers or all(totals)):
            # Every kind is in one class so far, and each lesson would be given the greatest weight.
            return {}
        return {
            kind: kinds.say_of_kind(row[spam], row[ham], totals[spam], totals[ham])
            for kind, row in zip(of_kinds, self.counts.of(of_kinds).tolist(), strict=True)
        }

    def _says(self, tokens: Sequence[str], codes: Codes, by_kind: Mapping[str, float]) -> Floats:
        """A word has the say of its script's language, and any other token that of the form."""
        of_form = min((say for kind, say in by_kind.items() if kind.startswith(kinds.FORM)), default=1.0)
        # With nobody to speak in their place, such tokens are still better than nothing.
        says = np.where(codes == TEXT, 1.0, of_form if self.advisers else 1.0)
        by_script = {
            kinds.script_of_language(kind): say
            for kind, say in by_kind.items()
            if kind.startswith(kinds.LANGUAGE)
        }
        if min(by_script.values(), default=1) == 1:
            return says
        main = by_script[""] = next(iter(by_script.values()))

        def of_language(token: str, code: int) -> float:
            if token.startswith(self.sections.language_bound):
                return main
            if code != TEXT and token.isascii():
                return 1.0
            return by_script.get(kinds.script_of(token.rpartition(":")[2]), 1.0)

        of_languages: Floats = np.fromiter(map(of_language, tokens, codes.tolist()), float, len(tokens))
        return of_languages.clip(max=says)

    def _without_padding(self, whole: Terms, words: Sequence[str], new_word: float = 0.0) -> list[str]:
        """With the run of words whose ratios have the greatest sum, in place of the text."""
        blocks = (dict.fromkeys(words[at : at + _BLOCK]) for at in range(0, len(words), _BLOCK))
        text = list(chain.from_iterable(blocks))
        tokens, codes = whole.tokens, whole.codes
        steps = self._ratios(text, np.full(len(text), TEXT), _among(tokens, codes == KINDS))[0]
        climb = np.concatenate([[0.0], np.where(steps == 0, new_word, steps).cumsum()])
        end = int((climb - np.minimum.accumulate(climb)).argmax())
        start = end - int(climb[end::-1].argmin())
        # The padding's links and formatting earn nothing either.
        kept = _among(tokens, (codes != TEXT) & ((codes != LAYOUT) | (whole.values >= 0)))
        subject = (token for token in tokens if token.startswith(self.sections.subject_prefixes))
        return list(dict.fromkeys([*kept, *subject, *text[start:end]]))


def _among(tokens: Sequence[str], are_chosen: NDArray[np.bool_]) -> list[str]:
    return list(compress(tokens, are_chosen.tolist()))
