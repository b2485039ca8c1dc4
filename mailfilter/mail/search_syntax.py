"""Takes a search apart. As in Gmail, `OR` binds more tightly than a space, and `-` than either."""

import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

DEEPEST = 5
_CLOSING = {"(": ")", "{": "}"}


@dataclass(frozen=True, slots=True)
class Part:
    operator: str
    text: str
    is_quoted: bool = False
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    members: "list[Part | Group]"
    is_any: bool = False
    is_negated: bool = False

    def parts(self) -> Iterator[Part]:
        for member in self.members:
            yield from member.parts() if isinstance(member, Group) else [member]


def parse_search(query: str, operators: Collection[str]) -> Group:
    """Nothing is refused: a stray `OR` or bracket is text."""
    token = re.compile(
        r"""\s* (?P<minus> -(?=[^\W\d]|["“「({]) )?"""
        rf"(?: (?P<operator> (?a:{'|'.join(operators)}) ) : \s* )?"
        r"""(?: ["“「] (?P<quoted> [^"”」]* ) ["”」]? | (?P<opening> [({] ) (?=.*[)}]) | (?P<bare> \S+ ) )""",
        re.IGNORECASE | re.VERBOSE | re.DOTALL,
    )
    text = unicodedata.normalize("NFKC", query).replace("\0", "\ufffd")
    return Group(_Parser(text, token).members())


class _Parser:
    def __init__(self, text: str, token: re.Pattern[str]) -> None:
        self._text, self._token, self._at = text, token, 0

    def members(self, operator: str = "", closing: str = "") -> "list[Part | Group]":
        """Up to the first of `closing`, which holds the brackets that are open, innermost first."""
        found: list[Part | Group] = []
        while self._text[self._at :].strip():
            rest = self._text[self._at :].lstrip()
            if closing and rest[0] == closing[0]:
                self._at = len(self._text) - len(rest) + 1
                break
            found.append(self._member(operator, closing))
        return _joined(found)

    def _member(self, operator: str, closing: str) -> Part | Group:
        match = self._token.match(self._text, self._at)
        assert match
        self._at = match.end()
        operator, is_negated = (match["operator"] or operator).lower(), bool(match["minus"])
        if match["quoted"] is not None:
            return Part(operator, match["quoted"], True, is_negated)
        if (opening := match["opening"]) and len(closing) < DEEPEST:
            members = self.members(operator, _CLOSING[opening] + closing)
            return Group(members or [Part(operator, "")], opening == "{", is_negated)
        text = match["bare"] or opening
        if closing and closing[0] in text[1:]:
            text = text[: text.index(closing[0], 1)]
            self._at = match.start("bare") + len(text)
        return Part(operator, text, False, is_negated)


def _joined(found: list[Part | Group]) -> list[Part | Group]:
    members: list[Part | Group] = []
    waiting = deque(found)
    while waiting:
        member = waiting.popleft()
        joint = ""
        if isinstance(member, Part) and members and waiting and not (member.is_quoted or member.is_negated):
            joint = member.text
        if joint in ("OR", "|"):
            members[-1] = Group([members[-1], waiting.popleft()], is_any=True)
        elif joint != "AND":
            members.append(member)
    return members
