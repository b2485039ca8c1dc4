"""The rules that decide a message's verdict, its folder and its category."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from mailfilter import policy
from mailfilter.mail.tokens.folding import fold
from mailfilter.mail.tokens.japanese import KANA, KANJI
from mailfilter.senders import Assessment
from mailfilter.senders.domains import spelled

from .mail import Mail

if TYPE_CHECKING:
    from mailfilter.models import Rule

LONGEST_VALUE = 254
ADDRESS, LIST, DOMAIN, SUBJECT = "address", "list", "domain", "subject"
_LONGEST_SUBJECT = 1000
_SPACED_LETTER = rf"[^\W_{KANA}{KANJI}]"

Key = tuple[str, str]
"""A rule's scope and value."""


@dataclass(frozen=True, slots=True)
class Ruling:
    rule: "Rule | None" = None
    passed_over: "Rule | None" = None
    """An allow rule that matched, but does not apply because the sender may be forged."""
    overruled: "Rule | None" = None
    """A rule of the site that matched, but the user has since labelled this address the other way."""
    filing: "Rule | None" = None
    """The file or keep rule that matched, unless the sender may be forged."""
    category: "Rule | None" = None
    """Likewise, the rule that names a category."""


class Rules:
    """A user's rules and the site's."""

    def __init__(
        self, rules: Iterable["Rule"] = (), labels: Mapping[str, tuple[str, datetime]] | None = None
    ) -> None:
        """`labels` has, for each address in lower case, the user's last label and when it was given."""
        self._own: dict[Key, Rule] = {}
        self._sites: dict[Key, Rule] = {}
        self._filing: dict[Key, Rule] = {}
        self._categories: dict[Key, Rule] = {}
        for rule in rules:
            of_own = self._filing if rule.is_filing else self._categories if rule.is_category else self._own
            kind = self._sites if rule.is_site else of_own
            kind[rule.scope, rule.value] = rule
        self._labels = labels or {}
        subjects = {
            value for scope, value in (*self._own, *self._filing, *self._categories) if scope == SUBJECT
        }
        self._subjects = sorted(subjects, key=lambda value: (-len(value), value))

    def ruling(self, mail: Mail, assessment: Assessment) -> Ruling:
        if assessment.fixed_verdict or not (self._own or self._sites or self._filing or self._categories):
            return Ruling()
        keys = [*keys_of(mail), *self._subject_keys(mail)]
        filing, category = (
            _first_unforged(kind, keys, assessment) for kind in (self._filing, self._categories)
        )
        passed_over = overruled = None
        rules = list(filter(None, [*map(self._own.get, keys), *map(self._sites.get, keys)]))
        for rule in rules:
            if rule.allows and (_may_be_forged(rule, assessment) or _is_unproven(rule, rules, assessment)):
                passed_over = passed_over or rule
            elif rule.is_site and self._is_overruled(rule, mail, assessment):
                overruled = overruled or rule
            else:
                return Ruling(rule, passed_over, overruled, filing, category)
        return Ruling(None, passed_over, overruled, filing, category)

    def _subject_keys(self, mail: Mail) -> list[Key]:
        """Those whose words are all in its subject, the longest first."""
        subject = fold(mail.subject[:_LONGEST_SUBJECT]) if self._subjects else ""
        return [
            (SUBJECT, one) for one in self._subjects if all(_has_word(subject, word) for word in one.split())
        ]

    def _is_overruled(self, rule: "Rule", mail: Mail, assessment: Assessment) -> bool:
        label, given_at = self._labels.get(mail.address.lower(), ("", None))
        if given_at is None or given_at < rule.created_at:
            return False
        if rule.allows:
            return label == policy.SPAM
        # Not spam vouches for the sender, and not for whoever forges the address.
        return label == policy.HAM and not assessment.may_be_forged


def _first_unforged(
    rules: Mapping[Key, "Rule"], keys: Iterable[Key], assessment: Assessment
) -> "Rule | None":
    matching = filter(None, map(rules.get, keys))
    return next((rule for rule in matching if not _may_be_forged(rule, assessment)), None)


def _may_be_forged(rule: "Rule", assessment: Assessment) -> bool:
    """Whether what the rule names is in doubt. A list that signed the message vouches for its own ID."""
    return assessment.may_be_forged and not (rule.scope == LIST and assessment.is_list_proven)


def _has_word(subject: str, word: str) -> bool:
    """Whole, so that "art" is not in "party". Japanese has no spaces, so there any part counts."""
    if word not in subject:
        return False
    before, after = (bool(re.match(_SPACED_LETTER, letter)) for letter in (word[0], word[-1]))
    pattern = f"(?<!{_SPACED_LETTER})" * before + re.escape(word) + f"(?!{_SPACED_LETTER})" * after
    return re.search(pattern, subject) is not None


def _is_unproven(rule: "Rule", matching: Iterable["Rule"], assessment: Assessment) -> bool:
    """Anyone can write a subject or a List-Id. Where no server can check, it counts, but not over a block."""
    if rule.scope == SUBJECT:
        return any(not one.allows and one.scope != SUBJECT for one in matching)
    if rule.scope != LIST or assessment.is_list_proven:
        return False
    return assessment.is_list_proven is False or not all(one.allows for one in matching)


def keys_of(mail: Mail) -> Iterator[Key]:
    """What a rule may name, the most specific first: the address, the list, the domain and those above it."""
    address = spelled(mail.address[-LONGEST_VALUE:])
    yield ADDRESS, address
    if mail.list_id:
        yield LIST, spelled(mail.list_id[:LONGEST_VALUE])
    domain = address.rpartition("@")[2] if "@" in address else ""
    while domain:
        yield DOMAIN, domain
        domain = domain.partition(".")[2]
