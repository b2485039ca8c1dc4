"""Mail that this site wrote. A digest quotes spam, so it must be neither judged nor learned."""

from django.utils.crypto import constant_time_compare, salted_hmac

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.pieces import without_spaces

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
