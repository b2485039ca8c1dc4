"""Turns an Outlook .msg file ([MS-OXMSG]) into MIME. The same file always gives the same bytes."""

import re
import struct
from base64 import encodebytes
from collections.abc import Iterator
from email.header import Header
from email.utils import encode_rfc2231, format_datetime, formataddr
from hashlib import sha256
from io import BytesIO

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from mailfilter.mail.errors import NotMail, OverLimit, RefusedMail
from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.refusals import Refusal

# Property ids, from [MS-OXPROPS].
_CLASS, _SUBJECT, _TRANSPORT_HEADER, _SENT_AT, _DELIVERED_AT = 0x001A, 0x0037, 0x007D, 0x0039, 0x0E06
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F, 0x5D02, 0x0065)
_RECIPIENT_TYPE, _RECIPIENT_NAME, _RECIPIENT_ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
_TEXT, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _FILE_NAMES, _MIME_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E, 0x3712
_ID_FIELDS = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"
# What stands before the properties, in bytes.
_OF_FILE, _OF_EMBEDDED, _OF_CHILD = 32, 24, 8

_MAX_CHILDREN = 4200  # a message may have 2,048 recipients and as many attachments
_MAX_RTF_BYTES = 2 * MEGABYTE  # it is expanded byte by byte
_NOT_MAIL = ("ipm.contact", "ipm.distlist", "ipm.appointment", "ipm.stickynote", "ipm.activity")
_FIELD = re.compile(r"^([!-9;-~]+):.*(?:\n[ \t].*)*", re.M)


def msg_as_mime(content: bytes, limits: Limits) -> bytes:
    """Raises `RefusedMail`."""
    try:
        raw = _message(_load(content, limits), _OF_FILE, limits, depth=0)
    except RefusedMail:
        raise
    except Exception as error:  # the libraries raise whatever a damaged file leads them to
        raise NotMail.of(Refusal.MSG_DAMAGED) from error
    if len(raw) > limits.message_bytes:
        raise OverLimit.of(Refusal.MESSAGE_TOO_LARGE, limit_bytes=limits.message_bytes)
    return raw


def _load(content: bytes, limits: Limits) -> Storage:
    # Chains of sectors can loop or overlap, so what the file declares is held to its real size.
    shift, tables, small_tables = struct.unpack_from("<30xH12xI16xI", content)
    sectors = len(content) >> shift
    if shift not in (9, 12) or tables > sectors // 64 + 109 or small_tables > sectors:
        raise ValueError("the tables are larger than the file")
    with OleFileIO(BytesIO(content)) as ole:
        if not ole.exists("__properties_version1.0"):
            raise NotMail.of(Refusal.OFFICE_DOCUMENT)
        entries = [entry for entry in ole.direntries if entry]
        if len(entries) > limits.parts or any(len(entry.kids) > _MAX_CHILDREN for entry in entries):
            raise OverLimit.of(Refusal.TOO_MANY_PARTS, limit=limits.parts)
        # Small streams count twice: by themselves, and in the root's stream that holds them.
        if sum(entry.size for entry in entries) > 2 * len(content):
            raise ValueError("the streams are larger than the file")
        return Storage.from_ole(ole)


def _message(storage: Storage, offset: int, limits: Limits, depth: int) -> bytes:
    if depth > limits.nesting:
        raise OverLimit.of(Refusal.PARTS_TOO_DEEP, limit=limits.nesting)
    properties = Properties(storage, offset)
    kind = _text(properties, _CLASS).lower()
    if not depth and (kind == "ipm.task" or kind.startswith(_NOT_MAIL)):
        raise NotMail.of(Refusal.MSG_NOT_MAIL)
    header = "".join(f"{field}\n" for field in _fields(storage, properties)).encode() + b"MIME-Version: 1.0\n"
    attached = list(storage.iter_attachment_storages())
    if kind.endswith(".smime.multipartsigned") and len(attached) == 1:
        # Outlook keeps the signed MIME whole, as the only attachment.
        return header + (Properties(attached[0], _OF_CHILD).binary_prop_value(_DATA) or b"\n")
    body = _multipart("alternative", list(_bodies(properties)) or [b"\n"])
    return header + _multipart("mixed", [body, *(_attachment(one, limits, depth) for one in attached)])


def _fields(storage: Storage, properties: Properties) -> Iterator[str]:
    """The header as it was delivered, and from the properties whatever that lacks."""
    delivered = _text(properties, _TRANSPORT_HEADER).replace("\r\n", "\n").strip().partition("\n\n")[0]
    present = set()
    for field in _FIELD.finditer(delivered):
        present.add(field[1].lower())
        if not field[1].lower().startswith(("content-", "mime-version")):
            yield field[0]
    recipients = [Properties(one, _OF_CHILD) for one in storage.iter_recipient_storages()]
    when = properties.date_prop_value(_SENT_AT) or properties.date_prop_value(_DELIVERED_AT)
    made = {
        "From": _mailbox(properties, _SENDER_NAME, _SENDER_ADDRESSES),
        "To": _recipients(recipients, 1),
        "Cc": _recipients(recipients, 2),
        "Subject": _header_text(_line(properties, _SUBJECT)),
        "Date": format_datetime(when) if when else "",
        **{name: _line(properties, number) for name, number in _ID_FIELDS.items()},
    }
    for name, value in made.items():
        if name.lower() not in present and (value or name == "Subject"):
            yield f"{name}: {value}"


def _recipients(recipients: list[Properties], kind: int) -> str:
    chosen = [one for one in recipients if (one.int_prop_value(_RECIPIENT_TYPE) or 1) & 0xF == kind]
    return ",\n ".join(_mailbox(one, _RECIPIENT_NAME, _RECIPIENT_ADDRESSES) for one in chosen)


def _mailbox(properties: Properties, name_id: int, address_ids: tuple[int, ...]) -> str:
    # Inside Exchange an address is a directory name, which is of no use here.
    address = next((one for number in address_ids if "@" in (one := _line(properties, number))), "")
    name = _line(properties, name_id)
    return f"{formataddr((name, '')).removesuffix(' <>')} <{address}>".strip() if name or address else ""


def _bodies(properties: Properties) -> Iterator[bytes]:
    if text := _text(properties, _TEXT):
        yield _leaf("text/plain; charset=utf-8", text.encode())
    data = properties.binary_prop_value(_HTML)
    html = data.decode(properties.body_encoding, "replace") if data else _text(properties, _HTML)
    if html:
        yield _leaf("text/html; charset=utf-8", html.encode())
    elif not text and (rtf := properties.binary_prop_value(_RTF)):
        if len(rtf) > _MAX_RTF_BYTES:
            raise OverLimit.of(Refusal.MESSAGE_TOO_LARGE, limit_bytes=_MAX_RTF_BYTES)
        yield _leaf("application/rtf", decompress(rtf))


def _attachment(storage: Storage, limits: Limits, depth: int) -> bytes:
    for inner in storage.storages:
        if inner.name == _EMBEDDED_MESSAGE and any(one.name.startswith("__prop") for one in inner.streams):
            return b"Content-Type: message/rfc822\n\n" + _message(inner, _OF_EMBEDDED, limits, depth + 1)
    properties = Properties(storage, _OF_CHILD)
    name = next(filter(None, (_line(properties, number) for number in _FILE_NAMES)), "attachment")
    kind = _line(properties, _MIME_TYPE)
    if not re.fullmatch(r"(?!multipart/)[\w.+-]+/[\w.+-]+", kind, re.I | re.A):
        kind = "application/octet-stream"
    fields = f"{kind}\nContent-Disposition: attachment; filename*={encode_rfc2231(name, 'utf-8')}"
    if content_id := _line(properties, _CONTENT_ID).strip("<>"):
        fields += f"\nContent-ID: <{content_id}>"
    return _leaf(fields, properties.binary_prop_value(_DATA) or b"")


def _leaf(type_and_fields: str, content: bytes) -> bytes:
    header = f"Content-Type: {type_and_fields}\nContent-Transfer-Encoding: base64\n\n"
    return header.encode() + encodebytes(content)


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    if len(parts) == 1:
        return parts[0]
    boundary = sha256(b"".join(parts)).hexdigest()[:32].encode()
    header = b"Content-Type: multipart/%b; boundary=%b\n" % (subtype.encode(), boundary)
    return header + b"".join(b"\n--%b\n%b" % (boundary, part) for part in parts) + b"\n--%b--\n" % boundary


def _text(properties: Properties, number: int) -> str:
    return (properties.str_prop_value(number) or "").rstrip("\0")


def _line(properties: Properties, number: int) -> str:
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]+", " ", _text(properties, number)).strip()


def _header_text(text: str) -> str:
    return text if text.isascii() else Header(text, "utf-8").encode()
