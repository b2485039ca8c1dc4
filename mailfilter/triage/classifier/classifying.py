"""Verdicts that store nothing: on one message at a time for servers, or on many at once for the command."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User

from mailfilter import policy
from mailfilter.bayes import Contribution, Scorer
from mailfilter.mail.origin import Origin
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.senders import assess

from .counts import NOBODY, SpamState, spam_state
from .judging import Judge, Judgement
from .own_mail import facts_of
from .reading import parse_and_tokenise
from .rulings import RuleSet, Ruling, ruling_for
from .senders import load_known

# Together these keep what a process remembers under about 100 MB.
STATES_REMEMBERED = 8
TOKENS_REMEMBERED = 100_000


@dataclass(frozen=True, slots=True)
class Classification:
    judgement: Judgement
    spam_threshold: float
    ruling: Ruling
    strongest: list[Contribution]
    """The checks' terms, and then the words'."""
    parsed: ParsedMessage | None = field(default=None, repr=False, compare=False)


def bulk_judge(owner: User) -> Judge:
    """A judge that holds the whole model, and so needs no database."""
    while True:
        state = spam_state(owner.pk)
        judge = replace(Judge.of(state, None), known=load_known(owner.pk))
        # If learning came in between, the rows would not belong to the sums.
        if spam_state(owner.pk) == state:
            return replace(judge, rules=RuleSet(owner.pk)) if state.has_rules else judge


def classify(owner: User, raw: bytes) -> Judgement:
    return classify_with_reasons(owner, raw, 0).judgement


def classify_with_reasons(owner: User | None, raw: bytes, number: int) -> Classification:
    """Raises `RefusedMail`. Reads only the rows of tokens not met since the model last changed."""
    return classify_parsed(owner, *parse_and_tokenise(raw, settings.MAIL_LIMITS), number)


def classify_parsed(
    owner: User | None, parsed: ParsedMessage, tokens: list[str], number: int
) -> Classification:
    owner_id = owner.pk if owner else NOBODY
    state = spam_state(owner_id)
    judge = _remembered_judge(state)
    scorer = cast(Scorer, judge.scorer)
    if len(scorer) > TOKENS_REMEMBERED:
        _remembered_judge.cache_clear()
    if new := scorer.not_shown(tokens):
        scorer.take_in(state.load_model(new), new)
    facts = facts_of(parsed)
    assessment = assess(facts, load_known(owner_id, [facts]))
    ruling = ruling_for(owner_id, Origin.of(parsed), assessment) if state.has_rules else Ruling()
    if state.shared and assessment.sender_label and judge.judge(tokens).verdict != assessment.sender_label:
        # Only a judge with these tokens' own rows can tell what the user's model says alone.
        judge = Judge.of(state, tokens).for_sender(tokens, assessment)
        scorer = judge.scorer or Scorer(judge.model, policy.SPAM, policy.HAM)
    log_odds, strongest = scorer.score(tokens, number)
    of_words = Judgement.of(log_odds, judge.is_ready, judge.spam_threshold)
    judgement = of_words.checked(assessment, judge).under(ruling)
    terms = [*assessment.terms(of_words.log_odds), *strongest][:number]
    return Classification(judgement, state.spam_threshold, ruling, terms, parsed)


# Never stale: the state is read for every message, and any learning, in any process, gives another.
@lru_cache(maxsize=STATES_REMEMBERED)
def _remembered_judge(state: SpamState) -> Judge:
    return Judge.of(state, ())
