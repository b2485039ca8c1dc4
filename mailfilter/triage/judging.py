"""Scoring a message under the owner's current model."""

from collections.abc import Sequence
from dataclasses import dataclass

from mailfilter import policy
from mailfilter.bayes import Multinomial, sigmoid
from mailfilter.models import Classifier

from .counts import spam_state
from .rules import Ruling


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: str
    log_odds: float

    @classmethod
    def of(cls, log_odds: float, is_ready: bool, spam_threshold: float) -> "Judgement":
        return cls(policy.verdict_for(log_odds, ready=is_ready, spam_threshold=spam_threshold), log_odds)

    def under(self, ruling: Ruling) -> "Judgement":
        """A rule decides the verdict, and leaves the model's score as it is."""
        return Judgement(ruling.verdict(self.verdict), self.log_odds)

    @property
    def spam_probability(self) -> float:
        return sigmoid(self.log_odds)


@dataclass(frozen=True, slots=True)
class Judge:
    """A user's spam model and threshold. It needs no database once it is made."""

    model: Multinomial
    spam_threshold: float

    @classmethod
    def load(cls, owner_id: int, tokens: Sequence[str] | None = None) -> "Judge":
        """A judge for messages made of `tokens`, or for any message."""
        state = spam_state(owner_id)
        return cls(state.load_model(tokens), state.spam_threshold)

    @classmethod
    def using(cls, model: Multinomial, classifier: Classifier) -> "Judge":
        return cls(model, classifier.owner.profile.spam_threshold)

    @property
    def is_ready(self) -> bool:
        return policy.is_ready(self.model.counts)

    def judge(self, tokens: Sequence[str]) -> Judgement:
        log_odds = self.model.log_odds(tokens, policy.SPAM, policy.HAM)
        return Judgement.of(log_odds, self.is_ready, self.spam_threshold)
