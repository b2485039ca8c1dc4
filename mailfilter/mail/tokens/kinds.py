"""What kind of mail a message is: its languages, and whether it is a letter or designed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from itertools import filterfalse

import stopwordsiso

from mailfilter.bayes.kinds import LATIN, script_of

from .names import TokenSource, spell

_USUAL_LANGUAGE = {LATIN: "en", "cjk": "ja", "cyrillic": "ru", "arabic": "ar", "devanagari": "hi"}
"""Of each script that several languages share. A text is in another only if its words show it."""
_FEWEST_WORDS = 3
_SMALLEST_SHARE = 0.1
_FEWEST_VOTES = 2.0


def form_token(tokens: Collection[str]) -> str:
    """From a message's other tokens, so that a lesson whose message is gone can be given one."""
    is_bulk = "has:list-post" not in tokens and (
        "has:list-unsubscribe" in tokens or "has:feedback-id" in tokens
    )
    is_html_only = "type:text/html" in tokens and "type:text/plain" not in tokens
    return f"{TokenSource.FORM}:{'designed' if is_bulk or is_html_only or 'tag:img' in tokens else 'letter'}"


def language_tokens(words: Iterable[str]) -> list[str]:
    """`language:SCRIPT:CODE` for each script that has a fair share of the words, the commonest first."""
    distinct = dict.fromkeys(words)
    by_script = defaultdict(list, {LATIN: list(filter(str.isalpha, filter(str.isascii, distinct)))})
    for word in filterfalse(str.isascii, distinct):
        by_script[script_of(word)].append(word)
    by_script.pop("", None)
    sizes = {script: len(found) for script, found in by_script.items()}
    needed = min(max(_SMALLEST_SHARE * sum(sizes.values()), _FEWEST_WORDS), max(*sizes.values(), 1))
    scripts = sorted((script for script in sizes if sizes[script] >= needed), key=lambda one: -sizes[one])
    return spell(TokenSource.LANGUAGE, (f"{one}:{_language(one, by_script[one])}" for one in scripts))


def _language(script: str, words: list[str]) -> str:
    """Each common word has one vote, which the languages that have it share."""
    if not (usual := _USUAL_LANGUAGE.get(script)):
        return ""
    known = [*filter(None, map(_languages_by_word().get, words))]
    foreign = [languages for languages in known if usual not in languages]
    needed = _FEWEST_VOTES + sum(1 / len(languages) for languages in known if usual in languages)
    if sum(1 / len(languages) for languages in foreign) < needed:
        return usual
    votes: Counter[str] = Counter()
    for languages in foreign:
        votes.update(dict.fromkeys(languages, 1 / len(languages)))
    best = max(sorted(votes), key=votes.__getitem__)
    return best if votes[best] >= needed else usual


@cache
def _languages_by_word() -> dict[str, frozenset[str]]:
    table = defaultdict(set)
    for language in stopwordsiso.langs():
        for word in filter(str.isalpha, stopwordsiso.stopwords(language)):
            table[word].add(language)
    # Most words have the same few sets, so each is kept once.
    sets: dict[frozenset[str], frozenset[str]] = {}
    return {word: sets.setdefault(frozenset(found), frozenset(found)) for word, found in table.items()}
