"""Sorts a message's parts into the text to read, the HTML to show and the files to offer."""

import mimetypes
import re
from itertools import chain
from urllib.parse import unquote

from .alternatives import BodyText, plain_alternative, shown_alternative
from .charsets import decode_text
from .headers import decode_words, parameters, unfold
from .mime import Part
from .parsed import Attachment
from .pdf_text import is_pdf
from .seeing.seen import Allowance
from .transfer import decode_body

_READABLE = frozenset(
    {
        *("text/plain", "text/html", "text/enriched", "text/richtext", "text/rfc822-headers"),
        *("message/delivery-status", "message/disposition-notification", "message/feedback-report"),
    }
)
_ENCRYPTED = frozenset({"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"})
_PROTOCOL_ONLY = frozenset({"application/pgp-signature", "application/pgp-encrypted"})
_CID = re.compile(r"""cid:([^\s"'<>)]+)""", re.I)
# Control characters, and the direction marks that make "fdp.exe" look like "exe.pdf".
_UNFIT_IN_NAME = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_LONGEST_NAME = 255
# Built without the system's tables, so that a file gets the same name on every machine.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("text/calendar", ".ics")


class Content:
    """Collects from one message's parts. `damaged` tells whether any of them could not be read in full."""

    def __init__(self, raw: bytes, likely_charset: str, allowance: Allowance | None = None) -> None:
        self._raw = raw
        self._likely_charset = likely_charset
        self._files: list[Attachment] = []
        self.html: list[str] = []
        self.messages: list[bytes] = []
        """Those that are attached as files, and so are not in the text."""
        self.pdfs: list[bytes] = []
        self.damaged = False
        self._shown: list[BodyText] = []
        self._allowance = allowance or Allowance()

    def read(self, root: Part) -> str:
        """Collect everything under `root`, and return its text."""
        texts, self._shown = self._visit(root, False)
        return "\n".join(filter(None, (text.whole for text in texts)))

    def seen(self) -> tuple[str, int]:
        """After `read`: the text that a mail program shows, and how many letters the HTML hides."""
        text = "\n".join(filter(None, (shown.seen.text for shown in self._shown)))
        return text, sum(shown.seen.hidden_characters for shown in self._shown)

    def files(self) -> tuple[tuple[Attachment, ...], tuple[Attachment, ...]]:
        """The attachments, and apart from them the images that the HTML shows."""
        shown: set[str] = set()
        if any(file.content_id for file in self._files):
            shown = {unquote(cid) for html in self.html for cid in _CID.findall(html)}
        attachments: list[Attachment] = []
        images: list[Attachment] = []
        for file in self._files:
            is_shown = file.content_id in shown and file.content_type.startswith("image/")
            (images if is_shown else attachments).append(file)
        return tuple(attachments), tuple(images)

    def _visit(self, part: Part, enclosed: bool) -> tuple[list[BodyText], list[BodyText]]:
        """The texts under `part`: preferring plain alternatives, and as a mail program chooses.

        An enclosed message gives only its text.
        """
        self.damaged |= part.content_type in _ENCRYPTED
        if not part.children:
            texts = self._leaf(part, enclosed)
            return texts, texts
        if part.content_type.startswith("message/"):
            if not enclosed:
                self._keep(part, self._name(part), self._raw[part.start : part.end])
            return self._visit(part.children[0], True)
        branches = [found for child in part.children if (found := self._visit(child, enclosed))[0]]
        plain, shown = [texts for texts, _ in branches], [texts for _, texts in branches]
        if part.content_type == "multipart/alternative" and branches:
            return plain_alternative(plain), shown_alternative(shown)
        return list(chain.from_iterable(plain)), list(chain.from_iterable(shown))

    def _leaf(self, part: Part, enclosed: bool) -> list[BodyText]:
        name = self._name(part)
        readable = part.content_type in _READABLE or part.content_type.startswith("multipart/")
        readable = readable and part.keyword("content-disposition") != "attachment"
        encoding = part.keyword("content-transfer-encoding")
        data, whole = decode_body(self._raw[part.start : part.end], encoding, is_text=readable)
        self.damaged |= not whole
        if not enclosed and (name or not (readable or part.content_type in _PROTOCOL_ONLY)):
            self._keep(part, name, data)
        if not readable:
            if part.content_type in ("message/rfc822", "message/global") or name.lower().endswith(".eml"):
                self.messages.append(data)
            elif is_pdf(data):
                self.pdfs.append(data)
            return []
        text = decode_text(data, part.charset)
        self.damaged |= "\ufffd" in text and "\ufffd".encode() not in data
        if not text or text.isspace():
            return []
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        is_html = part.content_type == "text/html"
        if is_html and not enclosed:
            self.html.append(text)
        if not is_html and part.parameters.get("format", "").lower() == "flowed":
            text = _unflow(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")
        return [BodyText(text, is_html, self._allowance)]

    def _name(self, part: Part) -> str:
        for field in ("content-disposition", "content-type"):
            value = part.fields.get(field, b"")
            if b"name" in value.lower():
                found = parameters(unfold(value, part.charset or self._likely_charset))
                if name := _file_name(decode_words(found.get("filename") or found.get("name", ""))):
                    return name
        return ""

    def _keep(self, part: Part, name: str, data: bytes) -> None:
        if not name:
            known = part.content_type != "application/octet-stream"
            name = "attachment" + ((known and _TYPES.guess_extension(part.content_type)) or "")
        content_id = unfold(part.fields.get("content-id", b""), "").strip("<> ")
        self._files.append(Attachment(name, part.content_type, data, content_id))


def _file_name(sent: str) -> str:
    """The name without any folder, cut in the middle if long so that its extension stays."""
    name = _UNFIT_IN_NAME.sub("", sent).replace("\\", "/").rpartition("/")[2].strip()
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 20] + name[-20:]
    return name if name.strip(".") else ""


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that the sender broke softly (RFC 3676)."""
    pieces: list[str] = []
    flowing_at: int | None = None
    for quoted in text.split("\n"):
        line = quoted.lstrip(">")
        depth = len(quoted) - len(line)
        line = line.removeprefix(" ")
        if flowing_at != depth or line == "-- ":
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flowing_at = depth if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if delete_space and flowing_at is not None else line)
    return "".join(pieces)[1:]
