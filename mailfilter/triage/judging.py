"""Scoring a message under the owner's current model."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User

from mailfilter import policy
from mailfilter.bayes import Multinomial, sigmoid
from mailfilter.models import Classifier

from .counts import load_spam_model
from .reading import read


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: str
    log_odds: float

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
        return cls(*load_spam_model(owner_id, tokens))

    @classmethod
    def using(cls, model: Multinomial, classifier: Classifier) -> "Judge":
        return cls(model, classifier.owner.profile.spam_threshold)

    @property
    def is_ready(self) -> bool:
        return policy.is_ready(self.model.counts)

    def judge(self, tokens: Sequence[str]) -> Judgement:
        log_odds = self.model.log_odds(tokens, policy.SPAM, policy.HAM)
        verdict = policy.verdict_for(log_odds, ready=self.is_ready, spam_threshold=self.spam_threshold)
        return Judgement(verdict, log_odds)


def classify(owner: User, raw: bytes) -> Judgement:
    """Judge a message and store nothing."""
    tokens = read(raw).tokens
    return Judge.load(owner.pk, tokens).judge(tokens)
