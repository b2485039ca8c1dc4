"""What `containers.unpack` runs: a container on standard input, a MIME entity on standard output.

It exits with 1 if some of the content was lost. Each library is loaded only for its own format.
"""

import hashlib
import mimetypes
import re
import sys
from typing import Any
from urllib.parse import quote

# Word leaves the second byte of a Shift_JIS character unescaped if it is ASCII. striprtf needs both escaped.
_HALF_ESCAPED = re.compile(rb"(\\'[89ef][0-9a-f])(?:\\'[0-9a-f]{2}|\\([\\{}])|([@-\[\]-z|~]))", re.I)
_EVENT_FIELDS = ("SUMMARY", "DTSTART", "DTEND", "LOCATION", "URL", "DESCRIPTION", "COMMENT")


def signed(data: bytes) -> tuple[bytes, bool]:
    from asn1crypto.cms import ContentInfo

    return bytes(ContentInfo.load(data)["content"]["encap_content_info"]["content"].native), True


def rtf(data: bytes) -> tuple[bytes, bool]:
    text = rtf_text(data)
    return _text(text), "\ufffd" not in text


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    data = re.sub(rb"[\x80-\xff]", lambda byte: _escaped(byte[0]), data)
    if b"\\ansicpg932" in data[:200]:
        data = _HALF_ESCAPED.sub(lambda m: m[1] + _escaped(m[2] or m[3]) if m[2] or m[3] else m[0], data)
    text = rtf_to_text(data.decode(), errors="replace")
    # RTF writes a character beyond the first plane as two surrogates.
    return str(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def calendar(data: bytes) -> tuple[bytes, bool]:
    from icalendar import Calendar

    lines = [
        _event_line(event[name])
        for one in Calendar.from_ical(data, multiple=True)
        for event in one.walk()
        if event.name in ("VEVENT", "VTODO", "VJOURNAL")
        for name in _EVENT_FIELDS
        if name in event
    ]
    return _text("\n".join(lines)), bool(lines)


def tnef(data: bytes) -> tuple[bytes, bool]:
    from tnefparse import TNEF
    from tnefparse.codepage import Codepage

    # It would read a Japanese body as Windows-1252, so the bytes are passed on with their label.
    Codepage.decode = lambda _, body: body
    return _tnef_entity(TNEF(data))


def _tnef_entity(message: Any) -> tuple[bytes, bool]:
    from tnefparse.properties import MAPI_INTERNET_CODEPAGE

    whole = all(one.good_checksum for one in message.objects)
    parts = []
    if message.htmlbody:
        pages = [f"cp{one.data}" for one in message.mapiprops if one.name == MAPI_INTERNET_CODEPAGE]
        parts.append(_text(message.htmlbody, "html", pages[0] if pages else ""))
    elif message.body:
        parts.append(_text(message.body, "plain", message.codepage or ""))
    elif message.has_body():
        try:
            body, is_read = rtf(message.rtfbody)
        except Exception:  # a broken body must not cost the files
            body, is_read = _text(""), False
        parts.append(body)
        whole &= is_read
    for file in message.attachments:
        if isinstance(file._name, bytes):  # the library would take it for UTF-8
            file._name = file._name.decode(message.codepage or "cp1252", "replace")
        name, content = file.long_filename(), file.data
        if hasattr(file, "embed"):
            content, is_read = _tnef_entity(file.embed)
            name, content = f"{name or 'message'}.eml", b"MIME-Version: 1.0\n" + content
            whole &= is_read
        parts.append(_file(name, content, file.mapi_attrs))
    boundary = hashlib.sha256(b"".join(parts)).hexdigest().encode()
    body = b"".join(b"--%b\n%b\r\n" % (boundary, part) for part in parts or [_text("")])
    return b"Content-Type: multipart/mixed; boundary=%b\n\n%b--%b--\n" % (boundary, body, boundary), whole


def _file(name: str, content: bytes, properties: list[Any]) -> bytes:
    from tnefparse.properties import MAPI_ATTACH_CONTENT_ID

    content_type = mimetypes.MimeTypes().guess_type(name)[0] or "application/octet-stream"
    header = f"Content-Type: {content_type}\n"
    header += f"Content-Disposition: attachment; filename*=utf-8''{quote(name, errors='replace')}\n"
    for one in properties:
        if one.name == MAPI_ATTACH_CONTENT_ID:
            header += f"Content-ID: <{''.join(str(one.data).split())}>\n"
    return f"{header}\n".encode() + content


def _text(text: str | bytes, subtype: str = "plain", charset: str = "") -> bytes:
    if isinstance(text, str):
        text, charset = text.encode(errors="replace"), "utf-8"
    return f"Content-Type: text/{subtype}; charset={charset}\n\n".encode() + text


def _event_line(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_event_line, value))
    if isinstance(value, str):
        return str(value)
    return str(value.dt.strftime("%Y-%m-%d %H:%M %Z" if hasattr(value.dt, "hour") else "%Y-%m-%d")).strip()


def _escaped(byte: bytes) -> bytes:
    return b"\\'%02x" % byte[0]


if __name__ == "__main__":
    kind, limit = sys.argv[1], int(sys.argv[2])
    read = {"signed": signed, "rtf": rtf, "calendar": calendar, "tnef": tnef}[kind]
    entity, is_whole = read(sys.stdin.buffer.read())
    sys.stdout.buffer.write(entity[:limit])
    sys.exit(not is_whole or len(entity) > limit)
