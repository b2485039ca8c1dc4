"""Allow and block rules: making them, and finding the one that decides a message."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.mail.origin import Origin
from mailfilter.models import Message, Rule, RuleEffect, RuleScope

from .changes import begin_change, request_rejudging
from .errors import Refused

MAX_RULES = 10_000
_LONGEST_VALUE = 254
_HOST = r"[\w-]+(?:\.[\w-]+)*"
_FORMS: dict[str, re.Pattern[str]] = {
    RuleScope.ADDRESS: re.compile(rf"[^\s@<>,;*]+@{_HOST}"),
    RuleScope.DOMAIN: re.compile(_HOST),
    RuleScope.LIST: re.compile(r"[^\s<>,;]+"),
}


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

    def ruling(self, origin: Origin) -> Ruling:
        passed_over = None
        for rule in filter(None, map(self._rules.get, _keys(origin))):
            if not (rule.effect == RuleEffect.ALLOW and origin.failed_dmarc):
                return Ruling(rule, passed_over)
            passed_over = passed_over or rule
        return Ruling(None, passed_over)


def ruling_for(owner_id: int, origin: Origin) -> Ruling:
    return RuleSet(owner_id, [origin]).ruling(origin)


@transaction.atomic
def add_rule(owner: User, effect: str, scope: str, value: str) -> Rule:
    """A rule for the same sender is replaced. The value may be pasted as `Name <value>` or `@domain`."""
    value = unicodedata.normalize("NFKC", value).strip().rpartition("<")[2].removesuffix(">")
    value = value.removeprefix("mailto:").strip()
    if scope == RuleScope.DOMAIN:
        value = value.rpartition("@")[2].lstrip("*.").rstrip(".")
    value = _spelled(value)
    if len(value) > _LONGEST_VALUE or not value.isprintable() or not _FORMS[scope].fullmatch(value):
        raise Refused(_not_of_form(scope))
    request_rejudging(owner.pk)
    rule, _is_new = Rule.objects.update_or_create(
        owner=owner, scope=scope, value=value, defaults={"effect": effect}
    )
    if owner.rules.count() > MAX_RULES:
        raise Refused(_("The limit is %(limit)s rules.") % {"limit": f"{MAX_RULES:,}"})
    return rule


@transaction.atomic
def delete_rule(rule: Rule) -> None:
    request_rejudging(rule.owner_id)
    Message.objects.filter(rule=rule).update(rule=None, change=begin_change(rule.owner_id))
    rule.delete()


def _keys(origin: Origin) -> Iterator[tuple[str, str]]:
    """What a rule may name, the most specific first: the address, the list, the domain and those above it."""
    address = _spelled(origin.address[-_LONGEST_VALUE:])
    yield RuleScope.ADDRESS, address
    if origin.list_id:
        yield RuleScope.LIST, _spelled(origin.list_id[:_LONGEST_VALUE])
    domain = address.rpartition("@")[2] if "@" in address else ""
    while domain:
        yield RuleScope.DOMAIN, domain
        domain = domain.partition(".")[2]


def _spelled(value: str) -> str:
    """In lower case, with an international domain in its ASCII form."""
    local, at, domain = value.lower().rpartition("@")
    if not domain.isascii():
        with suppress(UnicodeError):
            domain = domain.encode("idna").decode()
    return local + at + domain


def _not_of_form(scope: str) -> str:
    if scope == RuleScope.ADDRESS:
        return _("Give one address, such as name@example.com.")
    if scope == RuleScope.DOMAIN:
        return _("Give one domain, such as example.com.")
    return _("Give one list’s ID as its List-Id header has it, such as news.example.com.")
