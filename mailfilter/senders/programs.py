"""Finds programs among a message's files, and in its attached messages and archives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.mail.archives import archive_listings
from mailfilter.mail.parsed import Attachment

from .skeletons import visible

_RUNS_AT_A_CLICK = "exe|scr|pif|bat|cmd|cpl|msi|hta|lnk|jse|vbs|vbe|wsf|wsh"
_PROGRAM = f"{_RUNS_AT_A_CLICK}|com|js|ps1|jar|reg|apk|app|command"
_DOCUMENT = "pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|html?|jpe?g|png|gif|tiff?|mp[34]|wav|avi|mov|zip"
# The parser drops a right-to-left override, which leaves the document's extension spelled backwards.
_BACKWARDS = "fdp|x?cod|x?slx|ge?pj|gnp"
_PACKED = r"(?:\.(?:gz|xz|bz2|z|lz|zst|rar|7z|zip|cab|iso|img))?"
_POSING = re.compile(rf"(?:\.(?:{_DOCUMENT})[\s._]*|\s{{4}}|{_BACKWARDS})\.(?:{_PROGRAM}){_PACKED}$")
_NAMED_DOCUMENT = re.compile(rf"\.(?:{_DOCUMENT})$")
_NAMED_PROGRAM = re.compile(rf"\.(?:{_RUNS_AT_A_CLICK})$")
_PAPERWORK = re.compile(
    r"(?<![a-z])(?:invoice|receipt|payment|remittance|statement|quotation|purchase.?order|seikyuu?(?:sho)?)"
    r"(?![a-z])|請求|見積|注文|発注|領収|納品|明細"
)
_OF_A_PROJECT = re.compile(r"\.(?:html?|css|json|map|ts|md|js)$")
_DOCUMENT_TYPES = ("application/pdf", "image/", "audio/", "video/")
_MAGIC = (b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"L\0\0\0\x01\x14\x02\0")
_LONGEST_NAME = 100


class Programs(NamedTuple):
    """The name of the first of each kind, or nothing."""

    disguised: str = ""
    bare: str = ""
    """Such as an honest setup.exe. In an archive, only if it has nothing beside it."""


def find_programs(files: Sequence[Attachment]) -> Programs:
    disguised = [file for file in files if _is_disguised(file)]
    bare = [file for file in files if _NAMED_PROGRAM.search(_as_run(file.name))]
    for members in archive_listings(files):
        is_project = any(_OF_A_PROJECT.search(one.name) and not _is_disguised(one) for one in members)
        disguised += [one for one in members if _is_disguised(one) and not _is_library(one, is_project)]
        if len(members) == 1 and (
            _NAMED_PROGRAM.search(name := _as_run(members[0].name)) or name[-3:] == ".js"
        ):
            bare += members
    return Programs(_first_name(disguised), _first_name(bare))


def _is_disguised(file: Attachment) -> bool:
    name = _as_run(file.name)
    if _POSING.search(name):
        return True
    if _NAMED_PROGRAM.search(name):
        return file.content_type.startswith(_DOCUMENT_TYPES) or _is_paperwork(name)
    return (
        file.content.startswith(_MAGIC) and b"\0" in file.content[:64] and bool(_NAMED_DOCUMENT.search(name))
    )


def _is_library(member: Attachment, is_project: bool) -> bool:
    """In a source tree, a name like table.csv.js or commons.csv.jar is ordinary."""
    name = _as_run(member.name)
    is_in_tree = is_project or name.count("/") >= 2
    return is_in_tree and name.endswith((".js", ".jar", ".ps1")) and not _is_paperwork(name)


def _is_paperwork(name: str) -> bool:
    return bool(_PAPERWORK.search(name.rpartition("/")[2]))


def _as_run(name: str) -> str:
    """Windows ignores dots and spaces at the end."""
    return visible(name[-255:]).lower().rstrip(". ")


def _first_name(files: Sequence[Attachment]) -> str:
    return " ".join(visible(files[0].name).split())[-_LONGEST_NAME:] if files else ""
