"""What to ask before making a domain rule that may cover far more, or less, than was meant."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from mailfilter.mail.links import is_public_suffix
from mailfilter.models import RuleScope
from mailfilter.senders.domains import is_free_mail, site_of

from ..core.errors import Refused
from .rules import address_in, checked_value


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    scope: str
    value: str


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answers: list[Answer]


def question_about(scope: str, value: str) -> Question | None:
    """None if the value is plain, or so wrong that the rule will be refused."""
    if scope != RuleScope.DOMAIN:
        return None
    try:
        domain = checked_value(scope, value)
    except Refused:
        return None
    names = {"domain": domain, "address": (address := address_in(value))}
    everyone = Answer(_("Everyone at %(domain)s") % names, scope, domain)
    if address:
        text = _("%(address)s is one address. Is the rule for it alone, or for everyone at %(domain)s?")
        alone = Answer(_("Only %(address)s") % names, RuleScope.ADDRESS, address)
        return Question(text % names, [alone, everyone])
    if warning := warning_about(scope, domain):
        if is_public_suffix(domain):
            everyone = Answer(_("Every address that ends in .%(domain)s") % names, scope, domain)
        return Question(_("%(warning)s Is that what you mean?") % {"warning": warning}, [everyone])
    return None


def warning_about(scope: str, value: str) -> str:
    """Of a rule as it is stored. Empty unless it names a domain that no one sender owns."""
    if scope != RuleScope.DOMAIN:
        return ""
    if is_public_suffix(value):
        return _(
            "“%(domain)s” is not a whole domain such as example.com. "
            "The rule covers every address that ends in .%(domain)s, whoever owns it, and no other."
        ) % {"domain": value}
    if value == site_of(value) and is_free_mail(value):
        return _("Anyone can get an address at %(domain)s, and the rule covers them all.") % {"domain": value}
    return ""
