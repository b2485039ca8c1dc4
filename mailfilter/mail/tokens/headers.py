"""Tokens from the header: who wrote, to whom, which fields are there and what they say."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits

from ..parsed import Correspondent
from .folding import fold
from .ignored_headers import holds_a_time, is_ignored
from .names import TokenSource, spell
from .words import words

_MAX_FIELDS = 1000
_MAX_ORDERED_FIELDS = 100
_MAX_TOKENS = 700
_MAX_VALUE_LENGTH = 400
_MAX_CORRESPONDENTS = 10
_MAX_NAME_WORDS = 10

_FIELD_NAME = re.compile(r"[!-9;-~]{1,50}")
# These have a source of their own.
_READ_ELSEWHERE = frozenset({"subject", "from", "to", "cc"})
# RFC 2369's commands repeat List-Id, and would outvote the body of spam sent to a list.
_LIST_COMMANDS = frozenset(
    {"list-help", "list-subscribe", "list-unsubscribe", "list-post", "list-owner", "list-archive"}
)
# Their dozens of words say only who signed, and would outvote the message. A trait says it once.
_SIGNING = re.compile(r"dkim|domainkey|authentication-results|^arc-|received-spf|^x-gm-|^x-google-smtp")
_VALUE_WORD = re.compile(r"([a-z0-9][a-z0-9_.\-]{0,38}[a-z0-9])[a-z0-9]*+")
_SHAPED = frozenset(
    {
        "message-id",
        "from",
        "sender",
        "to",
        "cc",
        "reply-to",
        "return-path",
        "content-type",
        "x-mailer",
        "received",
    }
)
_SHAPE_LENGTH = 24
_RUN = re.compile(r"([^\W_]+)")
# Values that differ only in their letters and digits are then worked out once.
_KINDS = bytes.maketrans(
    f"{digits}{ascii_uppercase}{ascii_lowercase}".encode(), b"9" * 10 + b"A" * 26 + b"a" * 26
)
# A queue id or a time.
_FLEETING = re.compile(r"\d{4}|\d:\d\d")
_ADDRESS = re.compile(r"([^\0\s@]{1,64})@([^\0\s@]+)")
_CALENDAR = (
    "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec january february march "
    "april june july august september october november december monday tuesday wednesday thursday friday "
    "saturday sunday"
)
_CALENDAR_WORDS = frozenset(_CALENDAR.split())
_DATE_OR_COUNT = re.compile(r"\d+$|\d{8}|\d{4}[-.]\d\d[-.]\d\d(?![.\d])|\d\d[-.]\w{2,3}[-.]\d{4}")


def header_tokens(headers: tuple[tuple[str, str], ...]) -> list[str]:
    tokens: list[str] = []
    for name, value in headers[:_MAX_FIELDS]:
        tokens += _field_tokens(name[:100], value[:_MAX_VALUE_LENGTH])
    tokens += _order_tokens(tuple([name[:100] for name, _ in headers[:_MAX_ORDERED_FIELDS]]))
    return list(dict.fromkeys(tokens))[:_MAX_TOKENS] if len(tokens) > _MAX_TOKENS else tokens


def correspondent_tokens(source: TokenSource, correspondents: Sequence[Correspondent]) -> list[str]:
    found: list[str] = []
    for correspondent in correspondents[:_MAX_CORRESPONDENTS]:
        if correspondent.name:
            found += words(correspondent.name[:_MAX_VALUE_LENGTH], _MAX_NAME_WORDS)
        if address := _ADDRESS.fullmatch(fold(correspondent.address[:_MAX_VALUE_LENGTH])):
            found += (address[0], address[1] + "@", "@" + address[2])
    return spell(source, found)


@lru_cache(maxsize=512)
def _order_tokens(names: tuple[str, ...]) -> tuple[str, ...]:
    """Which field follows which: each sending program has its own habit."""
    counted = [name for name in names if _field_spellings(name)[0]]
    return tuple(spell(TokenSource.HEADER_ORDER, map(" ".join, pairwise(counted))))


# Most fields come again and again, word for word: a list's, a mail program's, the MIME version.
@lru_cache(maxsize=2048)
def _field_tokens(name: str, value: str) -> tuple[str, ...]:
    presence, prefix = _field_spellings(name)
    if name.endswith("received"):
        # RFC 5321 §4.4: the time stamp follows the last semicolon.
        value = value.rpartition(";")[0] or value
    value = value.replace("\0", "")
    if name in _SHAPED:
        presence += (f"{TokenSource.HEADER_SHAPE}:{name}:{_shape(value)}",)
    if not prefix:
        return presence
    found = _VALUE_WORD.findall(value.lower()) if value.isascii() else words(value)
    tokens = [
        prefix + word
        for word in found
        if word not in _CALENDAR_WORDS and (word >= "a" or not _DATE_OR_COUNT.match(word))
    ]
    if name == "received":
        lasting = [
            word
            for word in value.lower().split()
            if word not in _CALENDAR_WORDS and (word.isalpha() or not _FLEETING.search(word))
        ]
        tokens += spell(TokenSource.ROUTE, map(" ".join, pairwise(lasting)))
    return (*presence, *tokens)


def _shape(value: str) -> str:
    """How a value is put together, whatever it says: `<9.A@a.a>` for `<123.ABC@example.com>`."""
    start = value[: 4 * _SHAPE_LENGTH]
    return _shape_of_kinds(start.encode().translate(_KINDS).decode())


@lru_cache(maxsize=2048)
def _shape_of_kinds(kinds: str) -> str:
    pieces = _RUN.split(" ".join(kinds.split()), _SHAPE_LENGTH // 2)
    pieces[1::2] = map(_kind_of_run, pieces[1::2])
    return "".join(pieces)[:_SHAPE_LENGTH]


@lru_cache(maxsize=256)
def _kind_of_run(run: str) -> str:
    if run.isdigit():
        return "9"
    if run.isupper():
        return "A"
    return "a" if run.islower() and run.isalpha() else "x"


@lru_cache(maxsize=1024)
def _field_spellings(name: str) -> tuple[tuple[str, ...], str]:
    """The token, if any, that says the field is there, and the prefix of its words if they are tokens."""
    if not _FIELD_NAME.fullmatch(name) or is_ignored(name):
        return (), ""
    presence = (f"{TokenSource.HEADER_PRESENT}:{name}",)
    if name in _READ_ELSEWHERE or name in _LIST_COMMANDS or holds_a_time(name) or _SIGNING.search(name):
        return presence, ""
    return presence, f"{TokenSource.HEADER_VALUE}:{name}:"
