"""The model-written mail in `written/`, made into messages as their senders' programs would send them."""

import re
from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import parseaddr
from html import escape
from pathlib import Path
from zlib import crc32

FOLDER = Path(__file__).with_name("written")
_LINK = re.compile(r"https?://[!#-;=?-~]+")
_EXAMPLE = re.compile(r"([a-z0-9-]+)\.example\b")
_ENDINGS = ("com",) * 15 + ("org", "net", "co.jp", "jp") * 3 + ("co.uk", "io", "app")
_COPIED = ("From", "To", "Cc", "Reply-To", "Subject", "List-Id")
_BYTES_PER_IMAGE = 4000
"""Of the tables and styles that come with each picture of a designed message."""


def written_mail() -> Iterator[tuple[str, bytes]]:
    """Each message's kind, which is a category or `spam`, and its bytes."""
    for path in sorted(FOLDER.glob("*.txt")):
        for entry in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            head, _, body = _EXAMPLE.sub(_real_ending, entry).partition("\n\n")
            kind, *lines = head.splitlines()
            yield (
                kind,
                _message(kind, dict(line.split(": ", 1) for line in lines if ": " in line), body.strip()),
            )


def _real_ending(domain: re.Match[str]) -> str:
    """Or the starter would learn that good mail comes from .example."""
    return f"{domain[1]}.{_ENDINGS[crc32(domain[1].encode()) % len(_ENDINGS)]}"


def _message(kind: str, fields: dict[str, str], body: str) -> bytes:
    message, host = EmailMessage(), parseaddr(fields["From"])[1].rpartition("@")[2]
    fields.setdefault("To", "you@home.example")
    message["DKIM-Signature"] = f"v=1; d={host}"
    message["Message-ID"] = f"<1@{host}>"
    for name in filter(fields.__contains__, _COPIED):
        message[name] = fields[name]
    if "Answers" in fields:
        message["In-Reply-To"] = "<0@home.example>"
    if "Unsubscribe" in fields or kind == "lists":
        message["List-Unsubscribe"] = f"<https://{host}/unsubscribe>"
    if kind == "lists":
        message["List-Post"] = "<mailto:list@lists.example>"
    _set_body(message, fields.get("Form", "plain"), body, int(fields.get("Images", 0)), host)
    for name in filter(None, map(str.strip, fields.get("Files", "").split(","))):
        message.add_attachment(b"\0", "application", "octet-stream", filename=name)
    return message.as_bytes()


def _set_body(message: EmailMessage, form: str, text: str, images: int, host: str) -> None:
    picture = f'<img src="https://{host}/picture.png"><!--{"-" * _BYTES_PER_IMAGE}-->'
    linked = _LINK.sub(lambda link: f'<a href="{link[0]}">{link[0]}</a>', escape(text, quote=False))
    html = f"<div>{picture * images}{linked.replace(chr(10), '<br>')}</div>"
    if form != "html":
        message.set_content(text)
    if form == "both":
        message.add_alternative(html, subtype="html")
    elif form == "html":
        message.set_content(html, subtype="html")
