"""Finds an attached program that poses as a document."""

import re
from collections.abc import Iterable
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from mailfilter.mail.parsed import Attachment

from .skeletons import visible

_PROGRAM = "exe|scr|com|pif|bat|cmd|cpl|msi|hta|lnk|js|jse|vbs|vbe|wsf|wsh|ps1|jar|reg|apk|app|command"
_DOCUMENT = "pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|html?|jpe?g|png|gif|tiff?|mp[34]|wav|avi|mov|zip"
# The parser drops a right-to-left override, which leaves the document's extension spelled backwards.
_BACKWARDS = "fdp|x?cod|x?slx|ge?pj|gnp"
_POSING = re.compile(rf"(?:\.(?:{_DOCUMENT})[\s._]*|\s{{4}}|{_BACKWARDS})\.(?:{_PROGRAM})$")
_NAMED_DOCUMENT = re.compile(rf"\.(?:{_DOCUMENT})$")
_NAMED_PROGRAM = re.compile(r"\.(?:exe|scr|pif|bat|cmd|hta|lnk|vbs)$")
_DOCUMENT_TYPES = ("application/pdf", "image/", "audio/", "video/")
_MAGIC = (b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"L\0\0\0\x01\x14\x02\0")
# Listing a zip takes time in proportion to its entries, so both are bounded.
_ZIP_BYTES = 2_000_000
_MOST_ZIPS = 3


def disguised_program(attachments: Iterable[Attachment]) -> str:
    """The name of the first, or nothing. An honest setup.exe is not one."""
    zips = 0
    for file in attachments:
        name = _as_run(file.name)
        if (
            _POSING.search(name)
            or (_NAMED_DOCUMENT.search(name) and _is_program(file.content))
            or (_NAMED_PROGRAM.search(name) and file.content_type.startswith(_DOCUMENT_TYPES))
        ):
            return file.name
        is_small_zip = name.endswith(".zip") and len(file.content) <= _ZIP_BYTES
        if is_small_zip and (zips := zips + 1) <= _MOST_ZIPS and (inner := _posing_in_zip(file.content)):
            return inner
    return ""


def _as_run(name: str) -> str:
    """Windows ignores dots and spaces at the end."""
    return visible(name[-255:]).lower().rstrip(". ")


def _is_program(content: bytes) -> bool:
    return content.startswith(_MAGIC) and b"\0" in content[:64]


def _posing_in_zip(content: bytes) -> str:
    try:
        with ZipFile(BytesIO(content)) as archive:
            names = archive.namelist()
    except (BadZipFile, ValueError, NotImplementedError, OverflowError):
        return ""
    # Deeper down lie source trees, where a name like index.html.js is ordinary.
    return next(
        (visible(name) for name in names if name.count("/") < 2 and _POSING.search(_as_run(name))), ""
    )
