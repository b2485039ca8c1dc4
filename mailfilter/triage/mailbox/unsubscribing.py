"""Leaving a list: what a message offers, and the one click that the user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mailfilter.mail import unsubscribe as header
from mailfilter.mail.faults import tolerating_faults
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import Label, Message, Place, Unsubscription
from mailfilter.models.messages import list_key
from mailfilter.senders import Facts, Known, one_click
from mailfilter.senders.authentication import Report
from mailfilter.senders.one_click import Answer
from mailfilter.senders.signatures import coverage

from ..classifier.explaining import decide_again
from ..classifier.senders import load_known
from ..core.errors import Refused
from ..core.rate_limits import count_connection_try

_FAILURES = {
    Answer.REDIRECTED: gettext_lazy("%(host)s sent the request elsewhere, so it may not have worked."),
    Answer.DECLINED: gettext_lazy("%(host)s did not accept the request."),
    Answer.PRIVATE_ADDRESS: gettext_lazy("%(host)s is on a private network, so nothing was sent."),
    Answer.BAD_CERTIFICATE: gettext_lazy("%(host)s has no valid certificate, so nothing was sent."),
    Answer.NONE: gettext_lazy("%(host)s did not answer."),
}


@dataclass(frozen=True, slots=True)
class Offer:
    url: str
    mailto: str
    one_click: bool

    @property
    def host(self) -> str:
        return header.host_of(self.url)

    @property
    def recipient(self) -> str:
        return self.mailto.removeprefix("mailto:").partition("?")[0]


def set_list(message: Message, parsed: ParsedMessage) -> None:
    """What every server reports is kept, as the one to believe may become known only later."""
    message.list_key = list_key(message.list_id)
    with tolerating_faults():
        url, mailto = header.web_address(parsed), header.mail_address(parsed)
        signed = coverage(parsed, header.FIELDS) if header.asks_for_one_click(parsed) else []
        rows = [[one.server, one.has_passed, one.hop, list(one.methods)] for one in signed]
        ways = {"url": url, "mailto": mailto, "signed": rows}
        message.unsubscribe = ways if url or mailto else None


class Offers:
    """What one user's messages offer by their stored verdicts, for one query at most."""

    def __init__(self, owner_id: int) -> None:
        self._owner_id = owner_id

    def of(self, message: Message) -> Offer | None:
        ways = message.unsubscribe
        if not ways or message.is_sent or _is_suspect(message):
            return None
        reports = [_report(*row) for row in ways["signed"]]
        believed = reports and self._known.receivers.authentication(reports, message.is_usual_server).report
        return Offer(ways["url"], ways["mailto"], bool(believed and believed.has_passed))

    @cached_property
    def _known(self) -> Known:
        return load_known(self._owner_id, [Facts()])


def current_offer(message: Message) -> Offer | None:
    """As `Offers.of`, and none if the filter has since come to take the message for spam."""
    offer = Offers(message.owner_id).of(message)
    if offer and not message.label:
        decision = decide_again(message.owner_id, [message]).get(message.pk)
        if decision is None or decision.verdict == Label.SPAM or decision.assessment.may_be_forged:
            return None
    return offer


def unsubscribe(message: Message) -> Unsubscription:
    """Only for the user's own press, and outside a transaction: it waits for another server."""
    offer = current_offer(message)
    if offer is None:
        raise Refused(_("This message offers no safe way to unsubscribe."))
    if not offer.one_click:
        raise Refused(_("This sender cannot be left with one click. Use its link or its address."))
    count_connection_try(message.owner_id)
    if (answer := one_click.post(offer.url)) != Answer.ACCEPTED:
        raise Refused(_FAILURES[answer] % {"host": offer.host})
    return Unsubscription.objects.update_or_create(
        owner_id=message.owner_id,
        sender_key=message.sender_key,
        list_key=message.list_key,
        defaults={"accepted_at": timezone.now()},
    )[0]


def unsubscribed_at(message: Message) -> datetime | None:
    """When the user left its list, or where it has none its sender."""
    left = Unsubscription.objects.filter(owner_id=message.owner_id, list_key=message.list_key)
    if not message.list_key:
        left = left.filter(sender_key=message.sender_key)
    moment: datetime | None = left.aggregate(last=Max("accepted_at"))["last"]
    return moment


def _report(server: str, is_signed: bool, hop: int = 0, methods: Sequence[str] = ("dkim",)) -> Report:
    """Rows of 1.1.0 have only the first two."""
    return Report(server, has_passed=is_signed, hop=hop, methods=tuple(methods))


def _is_suspect(message: Message) -> bool:
    """Any answer tells a spammer that the address is read."""
    is_spam = (message.label or message.verdict) == Label.SPAM or message.place == Place.SPAM
    return is_spam or message.failed_dmarc or any(one.check.is_deceit for one in message.findings)
