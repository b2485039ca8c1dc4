"""What a server means when it turns a sign-in or a command down (RFC 5530)."""

import re
from collections.abc import Sequence
from datetime import timedelta

from .errors import Cause, ImapFailure

MAX_ALERT_LENGTH = 300
LONGEST_WAIT = timedelta(days=1)
# OVERQUOTA alone is not among them: after sign-in, it means a full mailbox.
_THROTTLED = r"\[THROTTLED\]|is throttled|backoff time|command or bandwidth limit|rate limit"
# The first that matches decides. Gmail says "busy" in an ALERT, and Dovecot under UNAVAILABLE.
_SIGNS = [
    (rf"\[OVERQUOTA\]|{_THROTTLED}", Cause.THROTTLED),
    (r"\[(LIMIT|INUSE)\]|too many (\w+ )?connections|maximum number of connections", Cause.BUSY),
    (r"\[(UNAVAILABLE|SERVERBUG)\]|try again later", Cause.UNAVAILABLE),
    (r"\[(AUTHENTICATIONFAILED|EXPIRED)\]|password|credentials", None),
    # Microsoft's words for a mailbox that has IMAP turned off.
    (r"\[(ALERT|WEBALERT|CONTACTADMIN)\b|authenticated but not connected", Cause.ALERT),
]


def refusal(reply: str, notices: Sequence[str], secret: str, otherwise: Cause) -> ImapFailure:
    """`notices` are the untagged lines that came with the reply."""
    alerts = [line for line in (reply, *notices) if "ALERT" in line.partition("]")[0].upper()]
    said = " ".join([reply, *alerts])
    cause = next((cause for sign, cause in _SIGNS if re.search(sign, said, re.IGNORECASE)), None)
    shown = alerts[0] if alerts else reply if cause else ""
    return ImapFailure(cause or otherwise, _as_text(shown, secret), _wait_in(said))


def raise_if_throttled(reply: str, secret: str) -> None:
    """For the reply to any command that failed."""
    if re.search(_THROTTLED, reply, re.IGNORECASE):
        raise ImapFailure(Cause.THROTTLED, _as_text(reply, secret), _wait_in(reply))


def _wait_in(reply: str) -> timedelta | None:
    asked = re.search(r"backoff time: ([0-9]{1,12}) milliseconds", reply, re.IGNORECASE)
    return min(timedelta(milliseconds=int(asked[1])), LONGEST_WAIT) if asked else None


def _as_text(line: str, secret: str) -> str:
    if secret:
        line = line.replace(secret, "…")
    words = re.sub(r"^\[[^]]*\]", "", line)
    return "".join(filter(str.isprintable, words)).strip()[:MAX_ALERT_LENGTH]
