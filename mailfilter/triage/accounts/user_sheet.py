"""Reading a list of users as a spreadsheet saves it. Nothing here looks at the site's accounts."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, zip_longest
from typing import IO, TypeVar

import webencodings
from django.utils.translation import gettext as _

from mailfilter.mail.limits import MEGABYTE, size_in_words
from mailfilter.models.oversight import Role
from mailfilter.senders.skeletons import visible

from ..core.errors import Refused

MAX_BYTES = MEGABYTE
HEADINGS_WITHIN = 30
"""Rows, since titles and notes may come first."""

_HEADINGS = {
    "user": "user username userid login loginname account accountname "
    "ユーザー ユーザー名 ユーザ ユーザ名 ユーザーid ユーザid アカウント アカウント名 ログイン名 ログインid",
    # Beside a column of user names, this one holds people's full names.
    "name": "name 名前",
    "addresses": "address addresses email emails emailaddress emailaddresses mail mailaddress alias aliases "
    "メール メールアドレス eメール eメールアドレス 電子メール 電子メールアドレス アドレス エイリアス 別名",
    "role": "role 役割 権限 ロール",
    "quota": "quota storage storagequota 容量 容量制限 容量上限 保存容量 クォータ",
    "active": "active enabled status 有効 状態 ステータス",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_ROLES = {
    **dict.fromkeys(["user", "ユーザー", "ユーザ", "一般"], Role.USER),
    **dict.fromkeys(["staff", "スタッフ"], Role.STAFF),
    **dict.fromkeys(["superuser", "スーパーユーザー"], Role.SUPERUSER),
}
_ACTIVE = {
    **dict.fromkeys(["yes", "y", "true", "1", "active", "enabled", "有効", "はい"], True),
    **dict.fromkeys(["no", "n", "false", "0", "inactive", "disabled", "無効", "いいえ"], False),
}
_NO_LIMIT = ("none", "unlimited", "no limit", "無制限", "なし")
_TOTALS = ("total", "合計", "計")
_UNITS = {"mb": MEGABYTE, "gb": 1024 * MEGABYTE}
_AMOUNT = re.compile(r"([0-9]{1,9}(?:[.,][0-9]{1,15})?) ?(mb|gb)?")

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Quota:
    size: int | None
    """In bytes. None is no limit."""


@dataclass(frozen=True, slots=True)
class Row:
    """None stands for an empty cell, which changes nothing."""

    line: int
    name: str
    addresses: tuple[str, ...] = ()
    role: Role | None = None
    quota: Quota | None = None
    is_active: bool | None = None
    fault: str = ""


@dataclass(frozen=True, slots=True)
class Sheet:
    rows: list[Row]
    unused_headings: list[str]


def text_of(file: IO[bytes], encoding: str = "utf-8") -> str:
    """A byte order mark overrides `encoding`, so "CSV UTF-8" and "Unicode Text" need none."""
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refused(_("The file is larger than %(limit)s. Split it.") % {"limit": size_in_words(MAX_BYTES)})
    try:
        stated = webencodings.Encoding(encoding, codecs.lookup(encoding))
        text: str = webencodings.decode(content, stated, "strict")[0]
    except UnicodeError:
        raise Refused(
            _(
                "The file is not %(encoding)s text. Choose its encoding (cp932 from Japanese Excel, cp1252 "
                "from Western), or save it as “CSV UTF-8”."
            )
            % {"encoding": encoding}
        ) from None
    return text


def read_sheet(text: str) -> Sheet:
    """Raises `Refused` if it is no list of users. A row that cannot be read carries its fault."""
    stated = re.match(r'"?sep=([^\r\n"])', text, re.IGNORECASE)
    delimiter, heading_line, headings = _find_headings(text, stated[1] if stated else ",;\t")
    columns = [_column(heading) for heading in headings]
    unused_name = "name" if "user" in columns else ""
    columns = ["" if one == unused_name else "user" if one == "name" else one for one in columns]
    for column, heading in zip(columns, headings, strict=True):
        if column not in ("", "addresses") and columns.count(column) > 1:
            raise Refused(_("More than one column means “%(heading)s”. Keep one.") % {"heading": heading})
    rows = [
        _row(line, cells, columns, headings, delimiter)
        for line, cells in _records(text, delimiter, strict=True)
        if line > heading_line and any(cells) and cells != headings
    ]
    return Sheet(rows, [one for one, column in zip(headings, columns, strict=True) if one and not column])


def split_addresses(text: str) -> list[str]:
    return re.findall(r"[^\s,;、]+", text)


def _find_headings(text: str, delimiters: str) -> tuple[str, int, list[str]]:
    """The first row with the most known headings, under whichever delimiter gives that."""
    candidates = [
        (len(known), delimiter, line, cells)
        for delimiter in delimiters
        for line, cells in islice(_records(text, delimiter, strict=False), HEADINGS_WITHIN)
        if (known := {_column(cell) for cell in cells} - {""}) & {"user", "name", "addresses"}
    ]
    if not candidates:
        raise Refused(
            _("No row of headings was found. Above the users, put one such as: user,addresses,role,quota")
        )
    return max(candidates, key=lambda candidate: (candidate[0], -candidate[2]))[1:]


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it begins. Full-width and invisible characters are made plain."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [visible(cell).strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise Refused(_("Line %(line)s has a quotation mark out of place.") % {"line": line}) from None


def _column(heading: str) -> str:
    """A note in brackets, a unit or a number may follow: "Quota (MB)", "Alias 2"."""
    bare = re.sub(r"\([^()]*\)|[\W_]", "", heading[:100].casefold())
    return _COLUMNS.get(re.sub(r"(mb|gb|\d+)$", "", bare), "")


def _row(line: int, cells: list[str], columns: list[str], headings: list[str], delimiter: str) -> Row:
    pairs = list(zip_longest(columns, cells, fillvalue=""))
    values = dict(pairs)
    listed = " ".join(cell for column, cell in pairs if column == "addresses")
    addresses = tuple(dict.fromkeys(split_addresses(listed.lower())))
    name = values.get("user", "")
    try:
        if any(cells[len(columns) :]):
            raise Refused(_("It has more cells than there are headings. Put a list in quotation marks."))
        is_total = name.casefold() in _TOTALS and not addresses
        if is_total or (not name and ("user" in columns or not addresses)):
            raise Refused(_("It names no user."))
        role = _choice(values.get("role", ""), _ROLES, _("“%(value)s” is not a role. Write user or staff."))
        is_active = _choice(values.get("active", ""), _ACTIVE, _("“%(value)s” is neither yes nor no."))
        amount = values.get("quota", "")
        quota = _quota(amount, headings[columns.index("quota")], delimiter) if amount else None
    except Refused as refusal:
        return Row(line, name, addresses, fault=str(refusal))
    return Row(line, name, addresses, role, quota, is_active)


def _choice(cell: str, choices: dict[str, Value], complaint: str) -> Value | None:
    if cell and cell.casefold() not in choices:
        raise Refused(complaint % {"value": cell[:80]})
    return choices.get(cell.casefold())


def _quota(cell: str, heading: str, delimiter: str) -> Quota:
    if cell.casefold() in _NO_LIMIT:
        return Quota(None)
    amount = _AMOUNT.fullmatch(cell.casefold())
    if not amount:
        raise Refused(_("“%(value)s” is not a quota. Write 500, 2 GB or none.") % {"value": cell[:80]})
    number = amount[1]
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        # Only a file with commas between its cells is sure to come from a land of decimal points.
        if delimiter != ",":
            raise Refused(
                _("“%(value)s” could be a fraction or thousands. Write it with no separator.")
                % {"value": cell}
            )
        number = number.replace(",", "")
    unit = amount[2] or ("gb" if "gb" in heading.casefold() else "mb")
    return Quota(round(Decimal(number.replace(",", ".")) * _UNITS[unit]))
