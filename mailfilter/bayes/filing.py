"""The default model as it sorts into folders, which are many, uneven in size, and busy by turns."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from .base import Contribution, Explanation, Floats
from .counts import Integers, TokenCounts
from .multinomial import Multinomial, MultinomialSettings

NONE_OF_THESE = ""
"""The class of mail that belongs in no folder. Nobody labels it, so it has no counts of its own."""


@dataclass(frozen=True, slots=True)
class FilingSettings:
    subject_prefixes: tuple[str, ...]
    subject_weight: float = 2.0
    remembered: int = 120
    """How many of the latest labels make the prior."""
    half_life: float = 30.0
    """In labels."""
    idle_share: float = 0.02
    """Added to each folder's share of them, so that none is ruled out."""
    prior_weight: float = 0.3
    own_share: float = 0.3
    """The part of a message's tokens that comes from its folder. The rest could be in any mail."""
    none_slope: float = 30.0
    """Turns the tokens' mean term against none of these into log-odds."""
    possible_senders: int = 100_000
    """Mail that belongs in no folder is as likely to come from any of this many."""
    new_sender_smoothing: float = 0.0001
    """Small, so that a folder which only ever held regular senders takes no stranger's mail."""
    sender_prefix: str = "from:"


class FilingMultinomial(Multinomial):
    """`recent` are the latest labels, oldest first. They make the prior, and never change a lesson."""

    def __init__(
        self,
        counts: TokenCounts,
        settings: MultinomialSettings,
        filing: FilingSettings,
        ignored: Set[str] = frozenset(),
        recent: Iterable[str] = (),
    ) -> None:
        super().__init__(counts, settings, ignored)
        self.filing = filing
        self.recent = deque(recent, filing.remembered)

    def learn(self, features: Sequence[str], label: str) -> int:
        self.recent.append(label)
        return super().learn(features, label)

    def log_priors(self) -> Floats:
        filing = self.filing
        fading = 0.5 ** (np.arange(len(self.recent))[::-1] / filing.half_life)
        shares = dict.fromkeys(self.classes, 0.0)
        for label, share in zip(self.recent, (fading / fading.sum()).tolist(), strict=True):
            if label in shares:
                shares[label] += share
        priors: Floats = filing.prior_weight * np.log(np.array([*shares.values()]) + filing.idle_share)
        return priors

    def weights(self, tokens: Sequence[str]) -> Floats:
        in_subject = [token.startswith(self.filing.subject_prefixes) for token in tokens]
        weights: Floats = super().weights(tokens) * np.where(in_subject, self.filing.subject_weight, 1.0)
        return weights

    def explain_against_none(
        self, features: Sequence[str], label: str, sender: str, senders: Mapping[str, int]
    ) -> Explanation:
        """The log-odds of a folder against none of these. `senders` counts its messages by who sent them.

        None of these draws its tokens from all the folders together, and new ones as often as they have
        (Witten-Bell). So a token speaks for a folder only if it is commoner there than in mail at large.
        """
        counts, filing, column = self.counts, self.filing, self.classes.index(label)
        tokens = self.heeded(features)
        rows = counts.of(tokens)
        in_folder = rows[:, column] / max(counts.totals[column], 1)
        at_large = np.maximum(rows.sum(axis=1), 1) / max(counts.totals.sum() + counts.vocabulary_size, 1)
        ratios = 1 - filing.own_share + filing.own_share * in_folder / at_large
        terms = (np.log(ratios) * filing.none_slope / max(len(tokens), 1)).tolist()
        contributions = sorted(map(Contribution, tokens, terms), key=lambda one: -abs(one.contribution))
        prior = self._sender_log_odds(column, sender, senders)
        return Explanation(label, NONE_OF_THESE, prior, tuple(contributions), math.fsum([prior, *terms]))

    def _sender_log_odds(self, column: int, sender: str, senders: Mapping[str, int]) -> float:
        """A folder expects a new sender as often as it holds senders that came once (Good-Turing)."""
        if not sender:
            return 0.0
        filing, messages = self.filing, sum(senders.values())
        # The counts still know a sender whose messages have been deleted.
        is_counted = self.counts.of([filing.sender_prefix + sender])[0, column] > 0
        if times := senders.get(sender, int(is_counted)):
            return math.log(filing.possible_senders * times / (messages + 1))
        came_once = sum(count == 1 for count in senders.values())
        return math.log((came_once + filing.new_sender_smoothing) / (messages + filing.new_sender_smoothing))

    def _say(self, rows: Integers, chances: Floats) -> Floats:
        """A token that is as likely in many folders tells little about which is right."""
        focus = chances.max(axis=1, keepdims=True, initial=0) / chances.sum(axis=1, keepdims=True)
        say: Floats = super()._say(rows, chances) * focus
        return say
