"""The default model as it sorts mail into categories. It begins from the starter's counts."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from .base import Explanation, Floats
from .counts import TokenCounts
from .multinomial import Multinomial


@dataclass(frozen=True, slots=True)
class CategorySettings:
    head_starts: tuple[float, ...]
    """Each class's prior, in log-odds."""
    word_slope: float = 2.0
    length_exponent: float = 0.6
    trait_weight: float = 0.45
    field_weight: float = 1.5
    sender_weight: float = 8.0
    lesson_weight: int = 3
    """A lesson counts as this many of the starter's messages."""
    smoothing: float = 0.1
    """This much of a token's mean chance in all classes is added to its chance in each."""
    shrinkage: float = 10.0
    """A word counted n times in all has n / (n + shrinkage) of its say."""


LIST_FIELDS = frozenset(
    {
        *("has:list-id", "has:list-post", "has:list-unsubscribe", "has:mailing-list", "has:x-mailing-list"),
        *("header:precedence:bulk", "header:precedence:list", "has:x-ml-name", "trait:one_click"),
    }
)
FIELDS = LIST_FIELDS | {
    *("has:feedback-id", "has:in-reply-to", "has:cc", "has:thread-index", "has:user-agent"),
    *("header:auto-submitted:auto-generated", "header:auto-submitted:auto-replied"),
    *(f"header:x-mailer:{program}" for program in ("iphone", "ipad", "apple", "outlook", "becky")),
}
"""What the header says of how a message was sent, alike in anyone's mail."""

WORD, TRAIT, FIELD, SENDER = range(4)
_KINDS = {"subject": WORD, "opening": WORD, "from": WORD, "trait": TRAIT, "form": TRAIT}
_LIST_ID = "header:list-id:"
# These tell of a sender's country, server or age.
_UNTELLING = ("trait:suffix:", "trait:ending:", "trait:signed:", "trait:links_unencrypted")


class CategoryModel(Multinomial):
    """`counts` are the user's, and are added to the `starter`'s."""

    def __init__(
        self,
        counts: TokenCounts,
        starter: TokenCounts,
        settings: CategorySettings,
        ignored: Set[str] = frozenset(),
    ) -> None:
        super().__init__(counts, ignored=ignored)
        self.starter, self.category_settings = starter, settings
        self._columns = [counts.column(label) for label in starter.classes]

    @property
    def classes(self) -> list[str]:
        return self.starter.classes

    def lesson_from(self, features: Sequence[str], label: str) -> Sequence[str]:
        return list(clues_in(features))

    def learn(self, features: Sequence[str], label: str) -> int:
        """Every lesson counts once, so none depends on the starter or on those before it."""
        self.relearn(features, label, 1)
        return 1

    def knows_sender(self, features: Sequence[str]) -> bool:
        """Whether the user has given a category to mail from this sender."""
        senders = [token for token, kind in clues_in(features).items() if kind == SENDER]
        return bool(self.counts.of(senders).any())

    def log_priors(self) -> Floats:
        return np.array(self.category_settings.head_starts)

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        settings, starter, own = self.category_settings, self.starter, self.counts
        clues = clues_in(self.heeded(features))
        tokens, kinds = list(clues), np.fromiter(clues.values(), np.intp, len(clues))
        is_word = (kinds == WORD)[:, np.newaxis]
        # A word is one of all the words of its class. Anything else is there in so many of its messages.
        rows, sizes = starter.of(tokens), np.where(is_word, starter.totals, starter.examples)
        if own.examples.any():
            own_sizes = np.where(is_word, own.totals, own.examples)
            rows = rows + settings.lesson_weight * own.of(tokens)[:, self._columns]
            sizes = sizes + settings.lesson_weight * own_sizes[:, self._columns]
        chances = rows / sizes
        ratios = chances / np.maximum(chances.mean(axis=1, keepdims=True), 1e-300)
        sightings = rows.sum(axis=1, keepdims=True)
        say = np.where(is_word, sightings / (sightings + settings.shrinkage), sightings > 0)
        of_word = settings.word_slope / max(int(is_word.sum()), 1) ** settings.length_exponent
        weights = np.array([of_word, settings.trait_weight, settings.field_weight, settings.sender_weight])
        return tokens, np.log(ratios + settings.smoothing) * say * weights[kinds, np.newaxis]

    def explain(self, features: Sequence[str], label: str, against: str) -> Explanation:
        """A term's `starter` is what it would be without the user's lessons."""
        whole = super().explain(features, label, against)
        untaught = CategoryModel(TokenCounts(), self.starter, self.category_settings, self.ignored)
        first = Multinomial.explain(untaught, features, label, against).contributions
        parts = {one.token: one.contribution for one in first}
        terms = (replace(one, starter=parts[one.token]) for one in whole.contributions if one.contribution)
        return replace(whole, contributions=tuple(terms))


def clues_in(tokens: Sequence[str]) -> dict[str, int]:
    """The tokens that bear on the category, each with its kind.

    The sender of a post is its list: whoever wrote it may write to the user too.
    """
    clues, is_post = {}, "has:list-post" in tokens
    for token in tokens:
        if ":" not in token:
            clues[token] = WORD
        elif token in FIELDS:
            clues[token] = FIELD
        elif (kind := _KINDS.get(token[: token.index(":")])) is None:
            if is_post and token.startswith(_LIST_ID) and "." in token:
                clues[token] = SENDER
        elif "@" not in token:
            if not token.startswith(_UNTELLING):
                clues[token] = kind
        elif token.endswith("@"):
            clues[token] = TRAIT
        elif not (is_post or token.startswith("from:@")):
            clues[token] = SENDER
    return clues
