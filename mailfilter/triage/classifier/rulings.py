"""Finding the rules that decide a message's verdict and its folder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import F

from mailfilter import policy
from mailfilter.mail.origin import Origin
from mailfilter.models import (
    ClassifierKind,
    Feedback,
    FeedbackKind,
    Label,
    Message,
    Rule,
    RuleEffect,
    RuleScope,
)
from mailfilter.models.messages import sender_key
from mailfilter.senders import Assessment

from ..core.plain_sql import fetch, fetch_among

LONGEST_VALUE = 254
_RULE_IDS = f"SELECT id FROM {Rule._meta.db_table} WHERE (owner_id = %s OR owner_id IS NULL)"


@dataclass(frozen=True, slots=True)
class Ruling:
    rule: Rule | None = None
    passed_over: Rule | None = None
    """An allow rule that matched, but does not apply because the sender failed DMARC."""
    overruled: Rule | None = None
    """A rule of the site that matched, but the user has since labelled this address the other way."""
    filing: Rule | None = None
    """The file or keep rule that matched, unless the sender may be forged."""
    has_fault: bool = False
    """What could not be read might have shown a forgery, so an allow rule only keeps it out of Spam."""

    def verdict(self, of_model: str) -> str:
        if self.rule is None:
            return of_model
        if self.rule.effect != RuleEffect.ALLOW:
            return policy.SPAM
        return policy.UNSURE if self.has_fault else policy.HAM

    def filing_for(self, verdict: str, assessment: Assessment | None) -> Rule | None:
        """A filing rule rescues neither spam, nor unsure mail that a check speaks against."""
        is_doubted = assessment is not None and any(one.weight > 0 for one in assessment.findings)
        return None if verdict == policy.SPAM or (verdict == policy.UNSURE and is_doubted) else self.filing


class RuleSet:
    """The user's and the site's rules that could concern these origins, or all."""

    def __init__(self, owner_id: int, origins: Iterable[Origin] | None = None) -> None:
        if origins is None:
            found = fetch(_RULE_IDS, owner_id)
        else:
            origins = list(origins)
            values = {value for origin in origins for _scope, value in _keys(origin)}
            found = fetch_among(_RULE_IDS, owner_id, column="value", values=values)
        ids = [rule_id for (rule_id,) in found]
        self._own: dict[tuple[str, str], Rule] = {}
        self._sites: dict[tuple[str, str], Rule] = {}
        self._filing: dict[tuple[str, str], Rule] = {}
        for rule in Rule.objects.filter(pk__among=ids).select_related("folder") if ids else ():
            kind = self._filing if rule.is_filing else self._sites if rule.is_site else self._own
            kind[rule.scope, rule.value] = rule
        since = min((rule.created_at for rule in self._sites.values()), default=None)
        self._labels = _latest_labels(owner_id, origins, since) if since else {}

    def ruling(self, origin: Origin, assessment: Assessment | None = None) -> Ruling:
        """The assessment knows which server to believe, and which lists break DMARC."""
        if assessment and assessment.fixed_verdict:
            return Ruling()
        keys = list(_keys(origin))
        matching = filter(None, map(self._filing.get, keys))
        filing = next((rule for rule in matching if not _may_be_forged(rule, origin, assessment)), None)
        has_fault = assessment is not None and assessment.has_fault
        return replace(self._on_verdict(keys, origin, assessment), filing=filing, has_fault=has_fault)

    def _on_verdict(
        self, keys: list[tuple[str, str]], origin: Origin, assessment: Assessment | None
    ) -> Ruling:
        failed_dmarc = (assessment or origin).failed_dmarc
        passed_over = overruled = None
        for rule in filter(None, [*map(self._own.get, keys), *map(self._sites.get, keys)]):
            if rule.effect == RuleEffect.ALLOW and _may_be_forged(rule, origin, assessment):
                passed_over = passed_over or rule
            elif rule.is_site and self._is_overruled(rule, origin, failed_dmarc):
                overruled = overruled or rule
            else:
                return Ruling(rule, passed_over, overruled)
        return Ruling(None, passed_over, overruled)

    def _is_overruled(self, rule: Rule, origin: Origin, failed_dmarc: bool) -> bool:
        label, given_at = self._labels.get(sender_key(origin.address), ("", None))
        if given_at is None or given_at < rule.created_at:
            return False
        if rule.effect == RuleEffect.ALLOW:
            return label == Label.SPAM
        # Not spam vouches for the sender, and not for whoever forges the address.
        return label == Label.HAM and not failed_dmarc


def _may_be_forged(rule: Rule, origin: Origin, assessment: Assessment | None) -> bool:
    """Whether what the rule names is in doubt. A list that signed the message vouches for its own ID."""
    is_lists_own = rule.scope == RuleScope.LIST and assessment is not None and assessment.is_signed_by_list
    return (assessment or origin).failed_dmarc and not is_lists_own


def _latest_labels(
    owner_id: int, origins: Iterable[Origin] | None, since: datetime
) -> dict[str, tuple[str, datetime]]:
    """For each address, the last label that the user gave its mail and has not taken back."""
    messages = Message.objects.filter(owner_id=owner_id).exclude(sender_key="")
    if origins is not None:
        messages = messages.filter(sender_key__among={sender_key(origin.address) for origin in origins})
    standing = Feedback.objects.filter(
        message__in=messages.exclude(label=""),
        classifier__kind=ClassifierKind.SPAM,
        label=F("message__label"),
        is_undone=False,
        created_at__gte=since,
    ).exclude(kind=FeedbackKind.UNDO)
    rows = standing.order_by("pk").values_list("message__sender_key", "label", "created_at")
    return {key: (label, given_at) for key, label, given_at in rows}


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
