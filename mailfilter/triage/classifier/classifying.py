"""Verdicts that store nothing: on one message at a time for servers, or on many at once for the command."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from mailfilter.deciding import Context, Decision, Mail, decide
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import FoundMessage, Unreadable

from .context import load_context
from .counts import NOBODY
from .reading import parse_and_read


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
    results: list[tuple[str, str, float, list[str]] | Unreadable] = []
    for item in found:
        if isinstance(item, Unreadable):
            results.append(item)
            continue
        try:
            decision = decide(parse_and_read(item.raw)[1], context)
        except RefusedMail as error:
            results.append(Unreadable.from_error(item.name, error))
        else:
            checks = [one.check.value for one in decision.findings]
            results.append((item.name, decision.verdict, decision.spam_probability, checks))
    return results
