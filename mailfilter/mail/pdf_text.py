"""The text of a PDF, read in a process of its own: only that can be stopped whatever it does."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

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
        text = _texts[key] = _run(content).decode(errors="ignore").replace("\0", "").strip()
    return text


def _run(content: bytes) -> bytes:
    try:
        return subprocess.run(
            [sys.executable, "-P", _PROGRAM],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            | {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ},
            timeout=MAX_SECONDS,
            check=False,
        ).stdout
    except subprocess.TimeoutExpired as error:
        return error.stdout or b""
    except OSError:
        return b""
