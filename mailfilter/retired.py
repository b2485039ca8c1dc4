"""Released names that have no successor of the same shape. Only the table in `moved` leads here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext

from .bayes import Scorer
from .mail.refusals import Refusal
from .models import Classifier
from .triage.classifier.counts import SpamState
from .triage.classifier.judging import Judge, Judgement
from .triage.classifier.learning import learn_batch
from .triage.classifier.rulings import RuleSet
from .triage.core.locks import lock_model_and_mail
from .triage.core.queue import send


@dataclass(frozen=True, slots=True)
class QuickJudge:
    """`Judge` as it was made from a scorer alone."""

    scorer: Scorer
    is_ready: bool
    spam_threshold: float
    rules: RuleSet | None = None

    known = None
    judge_all = Judge.judge_all
    _judge_found = Judge._judge_found

    @classmethod
    def of(cls, state: SpamState, tokens: Sequence[str] | None) -> Judge:
        return Judge.of(state, tokens)

    def judge(self, tokens: Sequence[str]) -> Judgement:
        return Judgement.of(self.scorer.log_odds(tokens), self.is_ready, self.spam_threshold)


def translated(reason: str) -> str:
    """Translates a refusal from its English alone. A sentence that is no refusal's stays as it is."""
    for sentence in {sentence for refusal in Refusal for sentence in refusal.sentences}:
        pattern = re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.+?)", re.escape(sentence))
        if found := re.search(rf"{pattern}(?= |$)", reason):
            reason = reason.replace(found[0], gettext(sentence) % found.groupdict())
    return reason


def catch_up(owner_id: int) -> dict[str, Classifier]:
    """Lock a user's classifiers and mail, and learn all that is pending, however much it is."""
    classifiers = lock_model_and_mail(owner_id)
    for classifier in classifiers.values():
        while learn_batch(classifier):
            pass
    return classifiers


def wake_for_job(task: str, row_id: int) -> None:
    """A call that takes no notice of the job's lease."""
    transaction.on_commit(lambda: send(f"mailfilter.{task}", row_id, "bulk"))
