"""Turns an entry of the sample files into the bytes of a message."""

import hashlib
import html
import re
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import parseaddr
from typing import Any, Literal, NotRequired, TypedDict

_RECIPIENT = "Kei Mori <kei@example.com>"
_LINK = re.compile(r"\[([^\]]+)\]\((https?://[^)\s]+)\)")


class Entry(TypedDict):
    sender: str
    subject: str
    text: str
    """A blank line parts paragraphs, and a link is `[what is shown](target)`."""
    form: NotRequired[Literal["plain", "html", "alternative"]]
    charset: NotRequired[str]
    list_id: NotRequired[str]
    attachment_name: NotRequired[str]
    attachment_text: NotRequired[str]
    labelled: NotRequired[bool]


def compose(entry: Entry, date: datetime) -> bytes:
    """Spam and ham are built alike, so that only what an entry says tells them apart."""
    identifier = hashlib.sha256(entry["text"].encode()).hexdigest()[:16]
    domain = parseaddr(entry["sender"])[1].partition("@")[2]
    message = EmailMessage(SMTP)
    message["From"] = entry["sender"]
    message["To"] = _RECIPIENT
    message["Subject"] = entry["subject"]
    message["Date"] = date
    message["Message-ID"] = f"<{identifier}@{domain}>"
    if "list_id" in entry:
        message["List-Id"] = f"<{entry['list_id']}>"
    _add_body(message, entry)
    if "attachment_name" in entry:
        name = entry["attachment_name"]
        subtype = {".ics": "calendar", ".csv": "csv"}[name[name.rindex(".") :]]
        message.add_attachment(entry["attachment_text"], subtype=subtype, filename=name)
    # Boundaries are random by default, and a message is recognised by the hash of its bytes.
    for number, part in enumerate(message.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_{identifier}{number}")
    return message.as_bytes()


def _add_body(message: EmailMessage, entry: Entry) -> None:
    form = entry.get("form", "plain")
    charset = entry.get("charset", "utf-8")
    # Given text, newer Pythons would write Shift_JIS and EUC-JP as ISO-2022-JP.
    how: dict[str, Any] = {
        "cte": "7bit" if charset == "iso-2022-jp" else "8bit",
        "params": {"charset": charset},
    }
    markup = _as_html(entry["text"]).encode(charset)
    if form == "html":
        message.set_content(markup, "text", "html", **how)
        return
    plain = _LINK.sub(r"\1 <\2>", entry["text"]).removesuffix("\n") + "\n"
    message.set_content(plain.encode(charset), "text", "plain", **how)
    if form == "alternative":
        message.add_alternative(markup, "text", "html", **how)


def _as_html(text: str) -> str:
    marked_up = _LINK.sub(r'<a href="\2">\1</a>', html.escape(text.strip()))
    paragraphs = (paragraph.replace("\n", "<br>\n") for paragraph in marked_up.split("\n\n"))
    return (
        "<html><body>\n" + "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs) + "</body></html>\n"
    )
