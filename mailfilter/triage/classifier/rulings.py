"""Finding the allow or block rule that decides a message."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from mailfilter import policy
from mailfilter.mail.origin import Origin
from mailfilter.models import Rule, RuleEffect, RuleScope
from mailfilter.senders import Assessment

LONGEST_VALUE = 254


@dataclass(frozen=True, slots=True)
class Ruling:
    rule: Rule | None = None
    passed_over: Rule | None = None
    """An allow rule that matched, but does not apply because the sender failed DMARC."""

    def verdict(self, of_model: str) -> str:
        if self.rule is None:
            return of_model
        return policy.HAM if self.rule.effect == RuleEffect.ALLOW else policy.SPAM


class RuleSet:
    """The rules that could concern these origins, or all of a user's, read in one query."""

    def __init__(self, owner_id: int, origins: Iterable[Origin] | None = None) -> None:
        rules = Rule.objects.filter(owner_id=owner_id)
        if origins is not None:
            rules = rules.filter(
                value__among={value for origin in origins for _scope, value in _keys(origin)}
            )
        self._rules = {(rule.scope, rule.value): rule for rule in rules}

    def ruling(self, origin: Origin, assessment: Assessment | None = None) -> Ruling:
        """The assessment knows which server to believe, and which lists break DMARC."""
        if assessment and assessment.is_test_spam:
            return Ruling()
        failed_dmarc = (assessment or origin).failed_dmarc
        is_signed_by_list = assessment is not None and assessment.is_signed_by_list
        passed_over = None
        for rule in filter(None, map(self._rules.get, _keys(origin))):
            is_lists_own = rule.scope == RuleScope.LIST and is_signed_by_list
            if rule.effect != RuleEffect.ALLOW or is_lists_own or not failed_dmarc:
                return Ruling(rule, passed_over)
            passed_over = passed_over or rule
        return Ruling(None, passed_over)


def ruling_for(owner_id: int, origin: Origin, assessment: Assessment | None = None) -> Ruling:
    return RuleSet(owner_id, [origin]).ruling(origin, assessment)


def _keys(origin: Origin) -> Iterator[tuple[str, str]]:
    """What a rule may name, the most specific first: the address, the list, the domain and those above it."""
    address = spelled(origin.address[-LONGEST_VALUE:])
    yield RuleScope.ADDRESS, address
    if origin.list_id:
        yield RuleScope.LIST, spelled(origin.list_id[:LONGEST_VALUE])
    domain = address.rpartition("@")[2] if "@" in address else ""
    while domain:
        yield RuleScope.DOMAIN, domain
        domain = domain.partition(".")[2]


def spelled(value: str) -> str:
    """In lower case, with an international domain in its ASCII form."""
    local, at, domain = value.lower().rpartition("@")
    if not domain.isascii():
        with suppress(UnicodeError):
            domain = domain.encode("idna").decode()
    return local + at + domain
