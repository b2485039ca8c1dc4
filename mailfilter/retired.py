"""Released names that have no successor of the same shape. Only the table in `moved` leads here."""

from collections.abc import Sequence
from dataclasses import dataclass

from .bayes import Scorer
from .triage.classifier.counts import SpamState
from .triage.classifier.judging import Judge, Judgement
from .triage.classifier.rulings import RuleSet


@dataclass(frozen=True, slots=True)
class QuickJudge:
    """`Judge` as it was made from a scorer alone."""

    scorer: Scorer
    is_ready: bool
    spam_threshold: float
    rules: RuleSet | None = None

    judge_all = Judge.judge_all
    _judge_found = Judge._judge_found

    @classmethod
    def of(cls, state: SpamState, tokens: Sequence[str] | None) -> Judge:
        return Judge.of(state, tokens)

    def judge(self, tokens: Sequence[str]) -> Judgement:
        return Judgement.of(self.scorer.log_odds(tokens), self.is_ready, self.spam_threshold)
