"""Sorts a message's parts into the text to read, the HTML to show and the files to offer."""

import mimetypes
import re
from io import StringIO
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from .charsets import decode_text
from .containers import Kind, is_pgp_message, is_signed, is_tnef, take_uuencoded, unpack
from .errors import OverLimit
from .faults import tolerating_faults
from .headers import decode_words, parameters, unfold
from .html.layout import Layout, lay_out, rough_layout
from .limits import DEFAULT_LIMITS, Allowance, Limits
from .mime import MESSAGE_TYPES, Part, Splitter
from .parsed import Attachment, Markup
from .pieces import count_letters, lines_of, without_spaces
from .transfer import decode_body

_OTHER_HTML = frozenset({"text/x-amp-html", "text/watch-html"})
_READABLE = frozenset(
    {
        *("text/plain", "text/html", "text/enriched", "text/richtext", "text/rfc822-headers"),
        *_OTHER_HTML,
        *("message/delivery-status", "message/disposition-notification", "message/feedback-report"),
    }
)
_SMIME = frozenset({"application/pkcs7-mime", "application/x-pkcs7-mime"})
_CALENDAR = frozenset({"text/calendar", "application/ics"})
_RTF = frozenset({"text/rtf", "application/rtf"})
_RTF_BODY = "rtf-body.rtf"  # as readpst names it
_PROTOCOL_ONLY = frozenset({"application/pgp-signature", "application/pgp-encrypted"})
_CID = re.compile(r"""cid:([^\s"'<>)]+)""", re.I)
_EMBEDDED_FILE = re.compile(rb";base64,[\w+/=\r\n]{1000,}+")
# Control characters, and the direction marks that make "fdp.exe" look like "exe.pdf".
_UNFIT_IN_NAME = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_LONGEST_NAME = 255
# Built without the system's tables, so that a file gets the same name on every machine.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("text/calendar", ".ics")

_STUB_LETTERS = 40


class BodyText(NamedTuple):
    layout: Layout
    is_html: bool

    @property
    def is_real_html(self) -> bool:
        """A stub says a few words at most, and offers nothing to look at or follow."""
        if not self.is_html:
            return False
        text = self.layout.seen_text
        # A character of Japanese says as much as two or three letters.
        letters = count_letters(text[:5000]) * (1 if text.isascii() else 2)
        return self.layout.has_image_or_link or letters >= _STUB_LETTERS or len(text) > 5000 or "://" in text


_Texts = tuple[list[BodyText], list[BodyText]]


class Content:
    """Collects from one message's parts. `damaged` tells whether any of them could not be read in full."""

    def __init__(
        self,
        raw: bytes,
        likely_charset: str,
        allowance: Allowance | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self._raw = raw
        self._limits = limits
        self._likely_charset = likely_charset
        self._files: list[Attachment] = []
        self.html: list[str] = []
        self.markup: list[Markup] = []
        self.is_cut_off = False
        self.messages: list[bytes] = []
        """Those that are attached as files, and so are not in the text."""
        self.enclosed_files: list[Attachment] = []
        self.unread: list[Attachment] = []
        """The files, enclosed or not, whose words are not in the text."""
        self.damaged = False
        self.is_encrypted = False
        self._stand_ins: list[tuple[Kind, Attachment]] = []
        """What is read only if there is no other text."""
        self._spare_texts: list[BodyText] = []
        """The body in winmail.dat, which mostly repeats the one outside."""
        self._shown: list[BodyText] = []
        self._allowance = allowance or Allowance()

    def read(self, root: Part) -> str:
        """Collect everything under `root`, and return its text."""
        texts, self._shown = self._visit(root, False)
        if self._spare_texts and _unspaced(self._spare_texts) not in _unspaced(texts):
            texts, self._shown = texts + self._spare_texts, self._shown + self._spare_texts
        if not texts and self._stand_ins:
            kind, file = self._stand_ins[0]
            self.unread.remove(file)
            data = file.content
            if kind != "rtf":
                data = decode_text(self._within_allowance(data), file.charset or "utf-8").encode()
            (texts, self._shown), _ = self._open(kind, data, False)
        whole = "\n".join(filter(None, (text.layout.text for text in texts)))
        self.is_encrypted |= is_pgp_message(whole)
        return whole

    def seen(self) -> tuple[str, int]:
        """After `read`: the text that a mail program shows, and how many letters the HTML hides."""
        text = "\n".join(filter(None, (shown.layout.seen_text for shown in self._shown)))
        return text, sum(shown.layout.hidden_letters for shown in self._shown)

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

    def _visit(self, part: Part, enclosed: bool) -> _Texts:
        """The texts under `part`: preferring plain alternatives, and as a mail program chooses.

        An enclosed message gives only its text.
        """
        self.is_encrypted |= part.content_type == "multipart/encrypted"
        if not part.children:
            return self._leaf(part, enclosed)
        if part.content_type.startswith("message/"):
            if not enclosed:
                self._files.append(_attachment(part, self._name(part), self._raw[part.start : part.end]))
            return self._visit(part.children[0], True)
        children = part.children
        if part.content_type == "multipart/alternative":
            children = [child for child in children if child.content_type not in _OTHER_HTML] or children
        branches = [found for child in children if (found := self._visit(child, enclosed))[0]]
        plain, shown = [texts for texts, _ in branches], [texts for _, texts in branches]
        if part.content_type == "multipart/alternative" and branches:
            return _plain_alternative(plain), _shown_alternative(shown)
        return list(chain.from_iterable(plain)), list(chain.from_iterable(shown))

    def _leaf(self, part: Part, enclosed: bool) -> _Texts:
        name = self._name(part)
        readable = part.content_type in _READABLE or part.content_type.startswith("multipart/")
        readable = readable and part.keyword("content-disposition") != "attachment"
        encoding = part.keyword("content-transfer-encoding")
        data, whole = decode_body(self._raw[part.start : part.end], encoding, is_text=readable)
        self.damaged |= not whole
        if not readable:
            return self._file(part, name, data, enclosed)
        if name:
            self._keep(_attachment(part, name, data), enclosed)
        if part.content_type == "text/plain":
            data, files = take_uuencoded(data)
            for sent_name, content in files:
                name = _file_name(unfold(sent_name, part.charset))
                content_type = _TYPES.guess_type(name)[0] or "application/octet-stream"
                self._file(Part({}, content_type, {}, 0), name, content, enclosed)
        texts = self._text(part, data, enclosed)
        return texts, texts

    def _file(self, part: Part, name: str, data: bytes, enclosed: bool) -> _Texts:
        """A container is replaced by its content. It is offered too if some of that was lost."""
        texts: _Texts = [], []
        file, is_opened = _attachment(part, name, data), False
        if is_tnef(data):
            (spare, _), is_opened = self._open("tnef", data, enclosed)
            self._spare_texts += spare
        elif part.content_type in _SMIME or name.lower() == "smime.p7m":
            if not is_signed(data):
                self.is_encrypted = True
            elif name.count(".") < 2:  # invoice.pdf.p7m is a signed file, not a signed message
                texts, is_opened = self._open("signed", data, enclosed)
        elif part.content_type in _CALENDAR or name.lower().endswith(".ics"):
            self._stand_ins.append(("calendar", file))
        elif name == _RTF_BODY or (part.content_type in _RTF and not name):
            self._stand_ins.append(("rtf", file))
        elif part.content_type in MESSAGE_TYPES or name.lower().endswith(".eml"):
            self.messages.append(data)
        if not is_opened and (name or part.content_type not in _PROTOCOL_ONLY):
            self._keep(file, enclosed)
            self.unread.append(file)
        return texts

    def _open(self, kind: Kind, data: bytes, enclosed: bool) -> tuple[_Texts, bool]:
        """Collect from a container. Gives its texts, and whether all of it was read."""
        self._allowance.containers -= 1
        entity, whole = unpack(kind, data) if self._allowance.containers >= 0 else (b"", False)
        splitter, outer = Splitter(entity, self._limits), self._raw
        try:
            root = splitter.split(*splitter.read_header(0))
        except OverLimit:
            self.damaged = True
            return ([], []), False
        self._raw = entity
        texts = self._visit(root, enclosed)
        self._raw = outer
        whole &= not splitter.damaged
        self.damaged |= not whole
        return texts, whole

    def _text(self, part: Part, data: bytes, enclosed: bool) -> list[BodyText]:
        data = self._within_allowance(data)
        text = decode_text(data, part.charset)
        self.damaged |= "\ufffd" in text and "\ufffd".encode() not in data
        if not text or text.isspace():
            return []
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if part.content_type == "text/html" or part.content_type in _OTHER_HTML:
            return [self._html(text, enclosed)]
        if part.parameters.get("format", "").lower() == "flowed":
            text = _unflow(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")
        return [BodyText(Layout(text, text), is_html=False)]

    def _within_allowance(self, data: bytes) -> bytes:
        """A text gets half of what is left, so that padding in one part does not hide the next."""
        most = self._allowance.text_bytes // 2
        if len(data) > most:
            self.damaged = True
            data = _EMBEDDED_FILE.sub(b"", data)
        if len(data) > most:
            self.is_cut_off = True
            # At the end of a line, as half a character would mislead the detector of charsets.
            line_end = data.rfind(b"\n", most // 2, most)
            data = data[: most if line_end < 0 else line_end]
        self._allowance.text_bytes -= len(data)
        return data

    def _html(self, source: str, enclosed: bool) -> BodyText:
        layout = None
        with tolerating_faults():
            layout = lay_out(source, self._allowance.html_work)
        layout = layout or rough_layout(source)
        self._allowance.html_work -= layout.work
        self.is_cut_off |= layout.is_cut_off
        if not enclosed:
            self.html.append(source)
            self.markup.append(layout.markup)
        return BodyText(layout, is_html=True)

    def _name(self, part: Part) -> str:
        for field in ("content-disposition", "content-type"):
            value = part.fields.get(field, b"")
            if b"name" in value.lower():
                found = parameters(unfold(value, part.charset or self._likely_charset))
                if name := _file_name(decode_words(found.get("filename") or found.get("name", ""))):
                    return name
        return ""

    def _keep(self, file: Attachment, enclosed: bool) -> None:
        (self.enclosed_files if enclosed else self._files).append(file)


def _attachment(part: Part, name: str, data: bytes) -> Attachment:
    if not name:
        known = part.content_type != "application/octet-stream"
        name = "attachment" + ((known and _TYPES.guess_extension(part.content_type)) or "")
    content_id = unfold(part.fields.get("content-id", b""), "").strip("<> ")
    return Attachment(name, part.content_type, data, content_id, part.charset)


def _plain_alternative(branches: list[list[BodyText]]) -> list[BodyText]:
    return next((texts for texts in branches if not any(text.is_html for text in texts)), branches[-1])


def _shown_alternative(branches: list[list[BodyText]]) -> list[BodyText]:
    """Mail programs show the last alternative that they can (RFC 2046 section 5.1.4), and favour HTML."""
    last_first = branches[::-1]
    html = next((texts for texts in last_first if any(text.is_real_html for text in texts)), None)
    return html or _plain_alternative(last_first)


def _unspaced(texts: list[BodyText]) -> str:
    return "".join(without_spaces(text.layout.text) for text in texts)


def _file_name(sent: str) -> str:
    """The name without any folder, cut in the middle if long so that its extension stays."""
    name = _UNFIT_IN_NAME.sub("", sent).replace("\\", "/").rpartition("/")[2].strip()
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 20] + name[-20:]
    return name if name.strip(".") else ""


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that the sender broke softly (RFC 3676)."""
    joined = StringIO()
    flowing_at: int | None = None
    for quoted in lines_of(text):
        line = quoted.lstrip(">")
        depth = len(quoted) - len(line)
        line = line.removeprefix(" ")
        if flowing_at != depth or line == "-- ":
            joined.write(f"\n{'>' * depth} " if depth else "\n")
        flowing_at = depth if line.endswith(" ") and line != "-- " else None
        joined.write(line[:-1] if delete_space and flowing_at is not None else line)
    return joined.getvalue()[1:]
