"""Verdicts that store nothing: on one message at a time for servers, or on many at once for the command."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from django.conf import settings
from django.contrib.auth.models import User

from mailfilter import policy
from mailfilter.bayes import Contribution, Scorer
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.mail.origin import Origin
from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import tokenise

from .counts import SpamState, spam_state
from .judging import Judgement
from .rules import RuleSet, Ruling, ruling_for

# Together these keep what a process remembers under about 100 MB.
STATES_REMEMBERED = 8
TOKENS_REMEMBERED = 100_000


@dataclass(frozen=True, slots=True)
class Reasoned:
    judgement: Judgement
    spam_threshold: float
    ruling: Ruling
    strongest: list[Contribution]


@dataclass(frozen=True, slots=True)
class QuickJudge:
    scorer: Scorer
    is_ready: bool
    spam_threshold: float
    rules: RuleSet | None = None

    @classmethod
    def of(cls, state: SpamState, tokens: Sequence[str] | None) -> "QuickJudge":
        model = state.load_model(tokens)
        return cls(
            Scorer(model, policy.SPAM, policy.HAM), policy.is_ready(model.counts), state.spam_threshold
        )

    def judge(self, tokens: Sequence[str]) -> Judgement:
        return Judgement.of(self.scorer.log_odds(tokens), self.is_ready, self.spam_threshold)

    def judge_all(
        self, found: Iterable[FoundMessage | Unreadable]
    ) -> list[tuple[str, Judgement] | Unreadable]:
        return [item if isinstance(item, Unreadable) else self._judge_found(item) for item in found]

    def _judge_found(self, message: FoundMessage) -> tuple[str, Judgement] | Unreadable:
        try:
            parsed = parse_message(message.raw, settings.MAIL_LIMITS)
        except RefusedMail as error:
            return Unreadable(message.name, str(error))
        judgement = self.judge(tokenise(parsed))
        return message.name, judgement.under(
            self.rules.ruling(Origin.of(parsed))
        ) if self.rules else judgement


def bulk_judge(owner: User) -> QuickJudge:
    """A judge that holds the whole model, and so needs no database."""
    while True:
        state = spam_state(owner.pk)
        judge = QuickJudge.of(state, None)
        # If learning came in between, the rows would not belong to the sums.
        if spam_state(owner.pk) == state:
            return replace(judge, rules=RuleSet(owner.pk)) if state.has_rules else judge


def classify(owner: User, raw: bytes) -> Judgement:
    return classify_with_reasons(owner, raw, 0).judgement


def classify_with_reasons(owner: User, raw: bytes, number: int) -> Reasoned:
    """Raises `RefusedMail`. Reads only the rows of tokens not met since the model last changed."""
    parsed = parse_message(raw, settings.MAIL_LIMITS)
    tokens = tokenise(parsed)
    state = spam_state(owner.pk)
    judge = _remembered_judge(state)
    if len(judge.scorer) > TOKENS_REMEMBERED:
        _remembered_judge.cache_clear()
    if new := judge.scorer.not_shown(tokens):
        judge.scorer.take_in(state.load_model(new), new)
    ruling = ruling_for(owner.pk, Origin.of(parsed)) if state.has_rules else Ruling()
    strongest = judge.scorer.strongest(tokens, number) if number else []
    return Reasoned(judge.judge(tokens).under(ruling), state.spam_threshold, ruling, strongest)


# Never stale: the state is read for every message, and any learning, in any process, gives another.
@lru_cache(maxsize=STATES_REMEMBERED)
def _remembered_judge(state: SpamState) -> QuickJudge:
    return QuickJudge.of(state, ())
