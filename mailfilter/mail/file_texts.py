"""The words of a message's attached documents, read within one budget of time and size."""

import hashlib
import json
import pickle
import re
from collections.abc import Iterable
from pathlib import Path

from .charsets import decode_text
from .confined import run_confined
from .faults import tolerating_faults
from .html.layout import lay_out
from .limits import MEGABYTE, Allowance
from .parsed import Attachment
from .pieces import pieces

MAX_FILES = 10
MAX_BYTES = 10 * MEGABYTE
MAX_SECONDS = 5
MAX_CHARACTERS_A_FILE = 10_000

# By the name's ending first, since that decides which program opens the file.
_KINDS = {
    **dict.fromkeys(("html", "htm", "shtml", "shtm", "xhtml", "xht", "svg"), "markup"),
    **dict.fromkeys(("text/html", "application/xhtml+xml", "image/svg+xml"), "markup"),
    **dict.fromkeys(("ics", "vcs", "ical", "text/calendar", "application/ics"), "calendar"),
    **dict.fromkeys(("txt", "text", "text/plain"), "text"),
}
_OFFICE_MARKS = (b"word/document", b"application/vnd.oasis.opendocument.")
_SVG_LINE = re.compile(r"(?=<text\b|<tspan\s[^<>]{0,300}\b(?:x|dy)=)")
_PROGRAM = Path(__file__).with_name("document_program.py")
_REMEMBERED = 16
# A message is parsed again each time that it is opened.
_outputs: dict[bytes, bytes] = {}


def file_texts(files: Iterable[Attachment], allowance: Allowance) -> list[tuple[str, str]]:
    """The name and text of each that could be read. One that is too large, locked or broken is left out."""
    chosen: list[tuple[str, Attachment]] = []
    bytes_left = MAX_BYTES
    for file in files:
        if len(chosen) < MAX_FILES and 0 < len(file.content) <= bytes_left and (kind := _kind_of(file)):
            chosen.append((kind, file))
            bytes_left -= len(file.content)
    texts, documents = [""] * len(chosen), []
    for number, (kind, file) in enumerate(chosen):
        with tolerating_faults():
            if kind == "text":
                texts[number] = decode_text(next(pieces(file.content)), file.charset)
            elif kind == "markup":
                texts[number] = _shown(decode_text(file.content, file.charset), allowance)
            elif kind == "calendar":
                documents.append((number, kind, decode_text(file.content, file.charset).encode()))
            else:
                documents.append((number, kind, file.content))
    for number, text in _read_confined(documents) if documents else ():
        texts[number] += f"{text}\n"
    named = ((file.name, _tidy(text)) for (_, file), text in zip(chosen, texts, strict=True))
    return [(name, text) for name, text in named if text]


def _kind_of(file: Attachment) -> str:
    content = file.content
    if content.startswith(b"PK\x03\x04"):
        return "office" if any(mark in content for mark in _OFFICE_MARKS) else ""
    if content.startswith(b"{\\rt"):
        return "rtf"
    kind = _KINDS.get(file.name.rpartition(".")[2].lower()) or _KINDS.get(file.content_type, "")
    if kind != "markup" and b"%PDF-" in content[:1024]:
        return "pdf"
    is_binary = b"\0" in content[:1024] and not content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return "" if kind == "text" and is_binary else kind


def _shown(source: str, allowance: Allowance) -> str:
    layout = lay_out(_SVG_LINE.sub(" ", source), allowance.html_work)
    allowance.html_work -= layout.work
    return layout.seen_text


def _read_confined(documents: list[tuple[int, str, bytes]]) -> list[tuple[int, str]]:
    """One process reads them all, PDFs last because they are the slowest."""
    request = pickle.dumps(sorted(documents, key=lambda one: one[1] == "pdf"))
    key = hashlib.sha256(request).digest()
    if (output := _outputs.get(key)) is None:
        if len(_outputs) >= _REMEMBERED:
            _outputs.clear()
        output, _ = run_confined(_PROGRAM, request, str(MAX_CHARACTERS_A_FILE), seconds=MAX_SECONDS)
        _outputs[key] = output
    # A process that was stopped may have left its last line unfinished.
    return [json.loads(line) for line in output.split(b"\n")[:-1]]


def _tidy(text: str) -> str:
    text = text.strip()[:MAX_CHARACTERS_A_FILE].encode(errors="ignore").decode().replace("\0", "")
    return "\n".join(text.splitlines())
