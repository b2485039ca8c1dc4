"""Address lists, read in one pass and leniently: real addresses break most rules of RFC 5322."""

import re
from collections.abc import Iterator

from .faults import tolerating_faults
from .headers import decode_words
from .parsed import Correspondent

_TOKEN = re.compile(
    r"""(?P<word> =\?[^?\s]{1,60}\?[bBqQ]\?[^?]*\?= )
      | (?P<quoted> "[^"\\]*(?:\\.[^"\\]*)*" )
      | (?P<comment> \([^()]*(?:\([^()]*\)[^()]*)*\) )
      | (?P<angle> <[^<>]*>|<[^<>,]*(?=,|\Z) )
      | (?P<separator> [,;:] )
      | (?P<text> \[[^\[\]\s]*\] | [^\s"(<,;:\\]+ | \s+ | \\?. )""",
    re.X | re.S,
)
_QUOTED_PAIR = re.compile(r"\\(.)")
_LOCAL_USER = re.compile(r"[\w.-]+", re.A)

_Token = tuple[str | None, str]


def parse_addresses(value: str) -> tuple[Correspondent, ...]:
    """Everyone in an unfolded field whose encoded words are still encoded."""
    with tolerating_faults():
        if "@" not in value and "=?" in value and "@" in (decoded := decode_words(value)):
            value = decoded  # the sender encoded the address along with the name
        return tuple(person for entry in _entries(value) if (person := _correspondent(entry)))
    return ()


def _entries(value: str) -> Iterator[list[_Token]]:
    entry: list[_Token] = []
    has_address = in_group = False
    last_semicolon = value.rfind(";")
    for match in _TOKEN.finditer(value):
        kind, text = match.lastgroup, match[0]
        if kind != "separator":
            entry.append((kind, text))
            has_address = has_address or kind == "angle" or (kind == "text" and "@" in text and text != "@")
        elif text == ":" and not has_address and match.start() < last_semicolon:
            entry, in_group = [], True  # that was the group's name
        elif (text == ";" and in_group) or (text != ":" and has_address):
            yield entry
            entry, has_address, in_group = [], False, in_group and text != ";"
        elif entry:  # as in: Doe, Jane <jane@example.com>
            entry.append(("text", text))
    yield entry


def _correspondent(entry: list[_Token]) -> Correspondent | None:
    angles = [text for kind, text in entry if kind == "angle"]
    comment = " ".join(text[1:-1] for kind, text in entry if kind == "comment")
    if angles:
        address = _without_comments(angles[-1].strip("<> \t"))
        if address.startswith("@"):  # an obsolete route
            address = address.rpartition(":")[2]
        name = _phrase(entry[: entry.index(("angle", angles[-1]))]).rstrip(" <") or comment
    else:
        words = "".join(text for kind, text in entry if kind != "comment").strip(" \t,")
        if "@" not in words:
            name, address = (comment, words) if _LOCAL_USER.fullmatch(words) else (_phrase(entry), "")
        elif words.startswith('"') and '"@' in words:
            name, address = comment, words
        else:
            address = next(word for word in reversed(words.split()) if "@" in word)
            name = comment or words.rpartition(address)[0].rpartition(",")[2].strip(' \t"')
            address = address if '"@' in address else address.strip('"')
    name = decode_words(name).strip(" \t")
    return Correspondent(name, address) if name or address else None


def _without_comments(address: str) -> str:
    if "(" not in address:
        return address
    return "".join(
        token[0] for token in _TOKEN.finditer(address) if token.lastgroup != "comment" and token[0].strip()
    )


def _phrase(tokens: list[_Token]) -> str:
    return "".join(
        _QUOTED_PAIR.sub(r"\1", text[1:-1]) if kind == "quoted" else " " if text[0] in " \t" else text
        for kind, text in tokens
    ).strip(" ")
