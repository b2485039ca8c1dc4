"""Which rules of a page's style sheets each element gets. turbohtml matches the selectors."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from turbohtml import Document, Element
from turbohtml.convert import css_specificity

from .css import SCREEN_WIDTH, Block, Length, pixels, read_block

_LONGEST_SELECTOR = 1000
_MAX_STEPS_OF_A_SELECTOR = 200_000_000
"""In its worst case, since matching cannot be interrupted."""
_SIMPLE_SELECTOR = re.compile(r"[\w-]+|\*")
_STRING = r"""(?:"(?>[^"\\\n]++|\\.)*+"?|'(?>[^'\\\n]++|\\.)*+'?|url\([^)"']*+\)?|\\.)"""
_COMMENT = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_UP_TO_BRACE = re.compile(rf"""((?>[^{{}}"'\\u]++|{_STRING}|[u\\])*+)([{{}}]|\Z)""", re.S)
_SELECTOR = re.compile(r"(?>[^,(\[]++|\((?>[^()]++|\([^()]*+\))*+\)|\[[^\[\]]*+\]|[(\[])++")
_PSEUDO_ELEMENT = re.compile(r"::|:(?:before|after|first-l)", re.I)
_WIDTH = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d{1,9}(?:\.\d{1,9})?)([a-z]*)\s*\)")
_TRUE_FEATURE = re.compile(r"\(\s*(?:color|min-height|(?:orientation|prefers-color-scheme)\s*:\s*l)[^()]*\)")


class Styles:
    """All the CSS of one page. It stops reading once `work` passes what is allowed."""

    def __init__(self, allowed: int) -> None:
        self.allowed = allowed
        self.work = 0
        self._blocks: dict[str, Block | None] = {}

    def block(self, source: str) -> Block | None:
        """None if it has no bearing on what is seen."""
        if source not in self._blocks:
            self.work += 5 + len(source)
            self._blocks[source] = read_block(source) if self.work <= self.allowed else None
        return self._blocks[source]

    def match(self, page: Document, sizes: dict[Element, int]) -> dict[Element, list[Block]]:
        """Each element's blocks, the weakest first. `sizes` are the steps that testing each may take."""
        rules: list[tuple[tuple[int, int, int], str, Block]] = []
        for sheet in page.select("style"):
            if _is_for_screen(sheet.attr("media") or "") and self.work <= self.allowed:
                for selectors, source in self._rules(sheet.text):
                    if block := self.block(source):
                        rules += [(rank, selector, block) for rank, selector in self._ranked(selectors)]
        matched: defaultdict[Element, list[Block]] = defaultdict(list)
        upwards, anywhere = _steps_upwards(sizes) if rules else 0, len(sizes) * sum(sizes.values())
        for _, selector, block in sorted(rules, key=itemgetter(0)):
            steps = (anywhere if ":has" in selector.lower() else upwards) * len(
                _SIMPLE_SELECTOR.findall(selector)
            )
            if steps > _MAX_STEPS_OF_A_SELECTOR:
                self.work += self.allowed
            if self.work > self.allowed:
                break
            started = time.thread_time_ns()
            try:
                found = page.select(selector)
            except (ValueError, RecursionError):  # too costly for turbohtml too
                self.work += self.allowed
                break
            self.work += (time.thread_time_ns() - started) // 1000
            self.work += len(found) * (4 + len(block.normal) + len(block.important)) // 8
            for element in found:
                matched[element].append(block)
        return matched

    def _rules(self, sheet: str) -> Iterator[tuple[str, str]]:
        """Each run of declarations with its selectors, nested rules and those under @media included."""
        self.work += len(sheet) // 4
        if self.work > self.allowed:
            return
        open_rules: list[str | None] = [""]  # None for one that does not apply
        for found in _UP_TO_BRACE.finditer(_COMMENT.sub(r"\1", sheet)):
            self.work += 2
            if self.work > self.allowed:
                return
            outer = open_rules[-1]
            declarations, _, prelude = found[1].rpartition(";") if found[2] == "{" else (found[1], "", "")
            if outer and ":" in declarations:
                yield outer, declarations
            if found[2] == "{":
                open_rules.append(None if outer is None else self._nested(outer, prelude.strip()))
            elif len(open_rules) > 1:
                open_rules.pop()

    def _nested(self, outer: str, prelude: str) -> str | None:
        if prelude.startswith("@"):
            rule = prelude[:500].lower()
            is_media = rule.startswith("@media") and _is_for_screen(rule.removeprefix("@media"))
            return outer if is_media or rule.startswith(("@supports", "@layer")) else None
        if not outer:
            return prelude or None
        self.work += (len(outer) + 10) * (prelude.count("&") + 1)
        if self.work > self.allowed:
            return None
        return (prelude if "&" in prelude else f"& :is({prelude})").replace("&", f":is({outer})")

    def _ranked(self, selectors: str) -> list[tuple[tuple[int, int, int], str]]:
        """Each selector after its specificity. As in a browser, one that is invalid spoils the rule."""
        self.work += len(selectors) // 2
        if self.work > self.allowed:
            return []
        each = [one for one in _SELECTOR.findall(selectors) if not _PSEUDO_ELEMENT.search(one)]
        self.work += self.allowed if any(len(one) > _LONGEST_SELECTOR for one in each) else 3 * len(each)
        try:
            return [(max(css_specificity(one)), one) for one in each if self.work <= self.allowed]
        except ValueError:
            return []


def _steps_upwards(sizes: dict[Element, int]) -> int:
    """If each element were tested with its ancestors, and with all the siblings before any of them."""
    reached: dict[object, int] = {}
    steps = 0
    for element, size in sizes.items():
        reached[element] = reached[element.parent] = reached.get(element.parent, 0) + size
        steps += reached[element]
    return steps


def _is_for_screen(media: str) -> bool:
    """Whether a media query holds in a window of ordinary width."""
    return any(_holds(query) for query in media[:500].lower().split(","))


def _holds(query: str) -> bool:
    for side, number, unit in _WIDTH.findall(query):
        width = pixels(Length(float(number), unit), 16) or 0
        if width > SCREEN_WIDTH if side == "min" else width < SCREEN_WIDTH:
            return False
    words = _TRUE_FEATURE.sub(" ", _WIDTH.sub(" ", query)).split()
    return words == ["not", "print"] or set(words) <= {"only", "screen", "all", "and"}
