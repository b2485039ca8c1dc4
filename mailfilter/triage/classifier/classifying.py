"""Verdicts that store nothing: on one message at a time for servers, or on many at once for the command."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from mailfilter.deciding import Context, Decision, Mail, decide
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.mail.parsed import ParsedMessage

from .context import load_context
from .counts import NOBODY
from .reading import mail_of, parse, parse_and_read


def classify(owner: User | None, raw: bytes) -> Decision:
    """Raises `RefusedMail`."""
    return classify_mail(owner, parse_and_read(raw)[1])


def classify_mail(owner: User | None, mail: Mail, door: str = "", *, with_folders: bool = False) -> Decision:
    context = load_context(owner.pk if owner else NOBODY, [mail], with_folders=with_folders)
    return decide(mail.arriving(door, context.known), context)


def classify_all(
    context: Context, found: Iterable[FoundMessage | Unreadable]
) -> list[tuple[str, str, float, list[str]] | Unreadable]:
    """Each one's name, verdict, spam probability and checks. It needs no database."""
    # One stage at a time keeps its tables in the processor's cache, which saves a fifth of the time.
    parsed = [(item.name, _parsed(item)) for item in found]
    mails = [(name, one if isinstance(one, Unreadable) else mail_of(one)) for name, one in parsed]
    return [one if isinstance(one, Unreadable) else _line(name, decide(one, context)) for name, one in mails]


def _parsed(item: FoundMessage | Unreadable) -> ParsedMessage | Unreadable:
    try:
        return item if isinstance(item, Unreadable) else parse(item.raw)
    except RefusedMail as error:
        return Unreadable.from_error(item.name, error)


def _line(name: str, decision: Decision) -> tuple[str, str, float, list[str]]:
    return name, decision.verdict, decision.spam_probability, [one.check.value for one in decision.findings]
