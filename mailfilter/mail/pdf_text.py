"""The text of a PDF, read in a confined process."""

import hashlib
from pathlib import Path

from .confined import run_confined
from .limits import MEGABYTE

MAX_BYTES = 10 * MEGABYTE
MAX_SECONDS = 5

_PROGRAM = Path(__file__).with_name("pdf_program.py")
_REMEMBERED = 64
# A message is parsed again each time that it is opened.
_texts: dict[bytes, str] = {}


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]


def pdf_text(content: bytes) -> str:
    """What could be read within the limits: nothing, if the file is too large, locked or broken."""
    if len(content) > MAX_BYTES:
        return ""
    key = hashlib.sha256(content).digest()
    text = _texts.get(key)
    if text is None:
        if len(_texts) >= _REMEMBERED:
            _texts.clear()
        output, _ = run_confined(_PROGRAM, content, seconds=MAX_SECONDS)
        text = _texts[key] = output.decode(errors="ignore").replace("\0", "").strip()
    return text
