"""Released names that have no successor of the same shape. Only the table in `moved` leads here."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from django.db import transaction
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext

from .bayes import Explanation, Scorer
from .mail.refusals import Refusal
from .mail.search_terms import Phrase
from .models import Classifier, RemoteFolder
from .models.search import ids_matching
from .triage.accounts.closing import DELETION
from .triage.classifier.breakdown.naming import ShownToken, show_token
from .triage.classifier.counts import SpamState
from .triage.classifier.judging import Judge, Judgement
from .triage.classifier.lab import LAB
from .triage.classifier.learning import learn_batch, let_corrections_through
from .triage.classifier.rulings import RuleSet
from .triage.core import jobs
from .triage.core.locks import lock_model_and_mail
from .triage.core.queue import send
from .triage.sync.departures import note_presence
from .triage.sync.mirroring import note_reading
from .triage.transfer.uploads import job_for
from .web.explanation.waterfall import Bar, Scale, Threshold, round_keeping_sum

STRONGEST = 10
CUT_SHORT_AFTER = jobs.STALLED_AFTER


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


def finish_deletions() -> None:
    for user_id in DELETION.waiting().values_list("pk", flat=True):
        jobs.run(DELETION, user_id)


def run_lab(run_id: int) -> None:
    jobs.run(LAB, run_id, let_corrections_through)


def run_upload(import_id: int) -> None:
    """Import or remove an upload, going on from where an earlier attempt stopped."""
    jobs.run(job_for(import_id), import_id, let_corrections_through)


def ids_with_terms(prefixes: Sequence[str]) -> RawSQL:
    """A subquery for the messages that have a term beginning with each prefix. These hold no quotes."""
    phrases = [Phrase((one,), is_open=True) for one in prefixes]
    return ids_matching(phrases, phrases)


def note_flags(remote: RemoteFolder, present: set[int], unseen: set[int]) -> None:
    """Note which copies have left, and which have been read or unread, given all that the folder holds."""
    gone = set(filter(None, remote.copies.values_list("uid", flat=True))) - present
    note_presence(remote, present, (), gone)
    note_reading(remote, present, unseen)


@dataclass(frozen=True, slots=True)
class Waterfall:
    """The chart as it was before it had groups: the strongest tokens, and all others."""

    prior: Bar
    tokens: list[tuple[str, ShownToken, Bar]]
    others: Bar
    other_count: int
    total: Bar
    zero: float
    thresholds: list[Threshold]


def waterfall(explanation: Explanation, thresholds: dict[str, float], limit: int | None) -> Waterfall:
    strongest = [one for one in explanation.contributions[:limit] if one.contribution]
    others = [one.contribution for one in explanation.contributions[len(strongest) :]]
    terms = [explanation.prior, *(one.contribution for one in strongest), math.fsum(others)]
    levels, figures = list(accumulate(terms, initial=0.0)), round_keeping_sum(terms)
    scale = Scale.spanning([*levels, *thresholds.values()])
    prior, *bars, rest = (scale.bar(one, *ends) for one, ends in zip(figures, pairwise(levels), strict=True))
    tokens = [(one.token, show_token(one.token), bar) for one, bar in zip(strongest, bars, strict=True)]
    total = scale.bar(sum(figures[1:], figures[0]), 0, levels[-1])
    return Waterfall(prior, tokens, rest, len(others), total, scale.position(0), scale.marked(thresholds))
