"""The rules of a part's style sheets, and which of them an element gets."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import tinycss2

from .values import SCREEN_WIDTH, Block, Declarations, Length, pixels, read_block

_MAX_RULES_A_KEY = 50
_MAX_SELECTOR_KEYS = 20
_MAX_MEDIA_DEPTH = 3
_NO_BLOCK = Block({}, {})
_PSEUDO_CLASSES = {"root": "html", "link": "a"}
_WIDTH = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d{1,9}(?:\.\d{1,9})?)([a-z]*)\s*\)")

Keys = frozenset[str]
"""What an element is, or a compound selector asks for: `p`, `.class`, `#id`, `[name]`, `[name=value]`."""


class _Rule(NamedTuple):
    rank: tuple[int, int, int, int]
    own: Keys
    parent: Keys
    ancestors: Keys
    block: Block


def keys_of(tag: str, attributes: Mapping[str, str]) -> Keys:
    keys = {"*", tag, *(f".{name}" for name in attributes.get("class", "").lower().split())}
    for name, value in attributes.items():
        keys.update((f"[{name}]", f"#{value.lower()}" if name == "id" else f"[{name}={value.lower()}]"))
    return frozenset(keys)


def is_for_screen(media: str) -> bool:
    """Whether a media query holds in a window of ordinary width."""
    return any(_holds(query) for query in media[:500].lower().split(","))


class Styles:
    """All the CSS of one part, up to so many characters. `work` grows with the time spent matching."""

    def __init__(self, sheets: list[str], characters: int) -> None:
        self.rules: dict[str, list[_Rule]] = {}
        self.work = 0
        self.characters_left = characters
        self._count = 0
        self._inline: dict[str, Block] = {}
        for sheet in sheets:
            read = sheet[: self.characters_left // 2]  # some is always left for inline styles
            self.characters_left -= len(read)
            with suppress(ValueError):  # a number with thousands of digits
                self._add(tinycss2.parse_stylesheet(read, True, True), 0)

    def cascade(self, inline: str, own: Keys, parent: Keys, above: Mapping[str, int]) -> Declarations:
        """An element's declarations. `above` counts the keys of its ancestors."""
        if not own:
            block = self._read_inline(inline)
            return block.normal | block.important
        matching = [
            rule
            for key in own
            for rule in self.rules.get(key, ())
            if rule.own <= own and rule.parent <= parent and all(map(above.get, rule.ancestors))
        ]
        blocks = [rule.block for rule in sorted(matching, key=lambda rule: rule.rank)]
        self.work += sum(len(self.rules.get(key, ())) for key in own) // 10
        self.work += sum(len(block.normal) + len(block.important) for block in blocks) // 50
        blocks.append(self._read_inline(inline))
        found: Declarations = {}
        for block in blocks:
            found |= block.normal
        for block in blocks:
            found |= block.important
        return found

    def _read_inline(self, style: str) -> Block:
        if style and style not in self._inline and len(style) <= self.characters_left:
            self.characters_left -= len(style)
            self._inline[style] = read_block(style)
        return self._inline.get(style, _NO_BLOCK)

    def _add(self, rules: list[Any], depth: int) -> None:
        for rule in rules:
            if rule.type == "qualified-rule" and any(block := read_block(rule.content)):
                for compounds in _selectors(rule.prelude):
                    self._index(compounds, block)
            elif rule.type == "at-rule" and rule.content and depth < _MAX_MEDIA_DEPTH and _applies(rule):
                self._add(tinycss2.parse_rule_list(rule.content, True, True), depth + 1)

    def _index(self, compounds: list[tuple[str, set[str]]], block: Block) -> None:
        combinator, own = compounds[-1]
        if combinator in "+~" and not any(key[0] in ".#[" for key in own):
            return  # siblings are not followed, and the tag alone would match too much
        parent = compounds[-2][1] if combinator == ">" and len(compounds) > 1 else set()
        ancestors = frozenset(
            key for (_, keys), (how, _) in pairwise(compounds) if how not in "+~" for key in keys
        )
        marks = [key[0] for _, keys in compounds for key in keys if key != "*"]
        self._count += 1
        rank = (marks.count("#"), marks.count(".") + marks.count("["), len(marks), self._count)
        rules = self.rules.setdefault(min(own, key=lambda key: (key[0] not in ".#[", key == "*", key)), [])
        rules.append(_Rule(rank, frozenset(own), frozenset(parent), ancestors, block))
        del rules[:-_MAX_RULES_A_KEY]


def _applies(rule: Any) -> bool:
    if rule.lower_at_keyword != "media":
        return rule.lower_at_keyword in ("supports", "layer")
    try:
        return is_for_screen(tinycss2.serialize(rule.prelude))
    except RecursionError:
        return False


def _holds(query: str) -> bool:
    for side, number, unit in _WIDTH.findall(query):
        width = pixels(Length(float(number), unit), 16) or 0
        if width > SCREEN_WIDTH if side == "min" else width < SCREEN_WIDTH:
            return False
    words = _WIDTH.sub(" ", query).split()
    return words == ["not", "print"] or set(words) <= {"only", "screen", "all", "and"}


def _selectors(prelude: list[Any]) -> Iterator[list[tuple[str, set[str]]]]:
    """Each selector that can be followed, as its compounds, each after its combinator."""
    compounds: list[tuple[str, set[str]]] = []
    combinator, prefix, is_known = " ", "", True
    for token in [*prelude, None]:
        if token is None or token == ",":
            if is_known and 0 < sum(len(keys) for _, keys in compounds) <= _MAX_SELECTOR_KEYS:
                yield compounds
            compounds, combinator, prefix, is_known = [], " ", "", True
        elif token.type == "whitespace":
            combinator = combinator or " "
        elif token in (">", "+", "~"):
            combinator = token.value
        elif token in (".", ":"):
            prefix += token.value
        elif key := _key(prefix, token):
            if combinator:
                compounds.append((combinator, set()))
            compounds[-1][1].add(key)
            combinator = prefix = ""
        else:
            is_known = False


def _key(prefix: str, token: Any) -> str | None:
    if token.type == "ident":
        name: str = token.lower_value
        return _PSEUDO_CLASSES.get(name) if ":" in prefix else prefix + name
    if token.type == "hash":
        return f"#{token.value.lower()}"
    if token.type == "[] block":
        words = (str(getattr(inner, "value", "?")) for inner in token.content if inner.type != "whitespace")
        test = "".join(words).lower()
        short = re.fullmatch(r"(?:(id)|class~?)=(\S+)", test)
        return f"{'#' if short[1] else '.'}{short[2]}" if short else f"[{test}]"
    return "*" if token == "*" else None
