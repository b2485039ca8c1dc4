"""Mail that this site wrote. A digest quotes spam, so it must be neither judged nor learned."""

from django.utils.crypto import constant_time_compare, salted_hmac

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.pieces import without_spaces
from mailfilter.mail.tokens import tokenise
from mailfilter.senders import Facts

SEAL_FIELD = "X-Site-Seal"


def seal(subject: str, text: str) -> str:
    """It covers all that a reader sees, so it is of no use on other mail. Servers may rewrap lines."""
    return salted_hmac(
        "mailfilter.own_mail", without_spaces(f"{subject}\0{text}"), algorithm="sha256"
    ).hexdigest()[:40]


def is_own(parsed: ParsedMessage) -> bool:
    given = parsed.header(SEAL_FIELD.lower()).strip()
    is_plain = parsed.part_types == ("text/plain",)
    return bool(given) and is_plain and constant_time_compare(given, seal(parsed.subject, parsed.text))


def tokens_of(parsed: ParsedMessage) -> list[str]:
    return [] if is_own(parsed) else tokenise(parsed)


def facts_of(parsed: ParsedMessage) -> Facts:
    return Facts(is_own_mail=True) if is_own(parsed) else Facts.of(parsed)
