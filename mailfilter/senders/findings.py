"""What the checks found in a message, and the terms that this adds to its score."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from mailfilter import policy
from mailfilter.bayes import Contribution

PREFIX = "check:"
NO_CREDIT = f"{PREFIX}no_credit"
"""Takes back what a message earned: an impostor copies real mail, and unread text may say anything."""
MIXED_SENDER = f"{PREFIX}mixed_sender"
"""Halves a score towards spam: one sender's wanted and unwanted mail differ little."""
SENDER_LABEL = f"{PREFIX}sender_label"
"""Carries out the user's label for a sender, until their own model has been taught enough to."""
_LABEL_WEIGHTS = {policy.SPAM: 5.0, policy.HAM: -5.0}


class Check(StrEnum):
    GTUBE = "gtube"
    FORGED_SENDER = "forged_sender"
    UNSIGNED = "unsigned"
    FALSE_BOUNCE = "false_bounce"
    BORROWED_NAME = "borrowed_name"
    BORROWED_ADDRESS = "borrowed_address"
    LOOK_ALIKE_DOMAIN = "look_alike_domain"
    DISGUISED_PROGRAM = "disguised_program"
    PROGRAM = "program"
    HIDDEN_TEXT = "hidden_text"
    PAST_LIMITS = "past_limits"
    CUT_OFF = "cut_off"
    READING_FAULT = "reading_fault"
    WRITTEN_TO = "written_to"
    REPLY = "reply"
    OWN_MAIL = "own_mail"

    @property
    def is_deceit(self) -> bool:
        return self not in (
            Check.HIDDEN_TEXT,
            Check.PAST_LIMITS,
            Check.CUT_OFF,
            Check.READING_FAULT,
            Check.WRITTEN_TO,
            Check.REPLY,
            Check.OWN_MAIL,
        )


@dataclass(frozen=True, slots=True)
class Finding:
    check: Check
    weight: float
    """In log-odds."""
    seen: str = ""
    """What the message shows: a name, an address, a domain or a file's name."""
    known: str = ""
    """The domain or address that it is at odds with."""

    @property
    def token(self) -> str:
        return PREFIX + self.check

    def to_json(self) -> list[Any]:
        return [self.check.value, self.weight, self.seen, self.known]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Finding":
        return cls(Check(stored[0]), *stored[1:])


@dataclass(frozen=True, slots=True)
class Assessment:
    findings: tuple[Finding, ...] = ()
    is_stranger: bool = False
    """No good or sent mail shows the sender's address."""
    failed_dmarc: bool = False
    """By any server's word. A known list that signed the post has not."""
    may_be_forged: bool = False
    """It failed DMARC, or there is other reason to doubt the address."""
    is_list_proven: bool | None = None
    """Whether it comes from the list that it names. None where no server checks the user's mail."""
    sender_label: str = ""
    """The one that the user has mostly given to mail from this address, if any."""
    is_mixed: bool = False
    """The user has labelled its mail both ways."""
    is_reply: bool = False
    """It follows a message that the user sent."""
    may_be_padded: bool = False
    """Nothing vouches for the sender, so a long text is searched for a passage of spam."""
    follows_label: bool = False
    """The label for the sender is a term of the score."""

    @property
    def fixed_verdict(self) -> str:
        """One that no model or rule can change, if there is such."""
        return next(filter(None, (_FIXED_VERDICTS.get(one.check) for one in self.findings)), "")

    @property
    def has_fault(self) -> bool:
        return any(one.check is Check.READING_FAULT for one in self.findings)

    def without(self, tokens: Collection[str]) -> "Assessment":
        findings = tuple(one for one in self.findings if one.token not in tokens)
        return replace(self, findings=findings, is_mixed=self.is_mixed and MIXED_SENDER not in tokens)

    def terms(self, of_words: float) -> list[Contribution]:
        terms = [Contribution(one.token, one.weight) for one in self.findings]
        if self.follows_label:
            terms.append(Contribution(SENDER_LABEL, _LABEL_WEIGHTS[self.sender_label]))
        if self.is_mixed and of_words > 0:
            terms.append(Contribution(MIXED_SENDER, -of_words / 2))
        if self.has_fault or any(one.check.is_deceit or one.check is Check.CUT_OFF for one in self.findings):
            credit = of_words + sum(min(one.contribution, 0) for one in terms)
            terms += [Contribution(NO_CREDIT, -credit)] if credit < 0 else []
        return terms

    def log_odds(self, of_words: float) -> float:
        return math.fsum([of_words, *(one.contribution for one in self.terms(of_words))])

    def verdict(self, log_odds: float, is_ready: bool, spam_threshold: float = policy.SPAM_THRESHOLD) -> str:
        return self.fixed_verdict or policy.verdict_for(
            log_odds, ready=is_ready, spam_threshold=spam_threshold
        )


_FIXED_VERDICTS = {Check.GTUBE: policy.SPAM, Check.OWN_MAIL: policy.HAM}
_TOKENS = frozenset({NO_CREDIT, MIXED_SENDER, SENDER_LABEL, *(PREFIX + check for check in Check)})


def is_check(token: str) -> bool:
    return token in _TOKENS
