"""Display names: the key under which one is remembered, and the keys of those that it could pass for."""

import re
from functools import lru_cache

from mailfilter.mail.romaji import readings_of

from .domains import site_of, spelled
from .roles import is_role, without_roles
from .skeletons import is_unspaced, skeleton, visible, with_latin_capitals

_BRACKETED = re.compile(r"[(\[{<【〔《〈「『]([^)\]}>】〕》〉」』]*)[)\]}>】〕》〉」』]?")
_DIVIDER = re.compile(r"[|/:•·]|\s[-–—]\s")
_WORD_BREAK = re.compile(r"[\s,._&+・-]+|(?<=[a-zA-Z])(?=[\u2e80-\uffff])|(?<=[\u2e80-\uffff])(?=[a-zA-Z])")
_THROUGH = re.compile(r"[(\[【]|\s(?:via|from|on|in|through)\s", re.I)
_ADDRESS = re.compile(r"(?:[a-z0-9._+-]+@)?(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+")
_SHORTEST = 3
_SHORTEST_UNSPACED_PART = 4
_LONGEST_PART = 16


@lru_cache(maxsize=4096)
def name_key(name: str, address: str) -> str:
    """Empty for a name that anyone might have, such as "Support" or "Ann"."""
    name = visible(name)
    if "@" in name:
        return ""
    words = without_roles(_words(_BRACKETED.sub(" ", name))) or without_roles(_words(name))
    key = "".join(words)
    local, _, host = address.rpartition("@")
    if len(key) >= _SHORTEST and (sum(len(word) > 1 for word in words) > 1 or is_unspaced(key)):
        return key
    if len(key) >= _SHORTEST and key in skeleton(site_of(host).partition(".")[0]):
        return key
    # A brand in another script cannot be found in its domain, but writes from an address like info@.
    is_latin = any(letter.isascii() and letter.isalpha() for letter in name)
    return key if len(key) > 1 and not is_latin and is_role_address(local) else ""


@lru_cache(maxsize=4096)
def keys_claimed(name: str) -> tuple[str, ...]:
    """The whole name first, then its parts."""
    keys = []
    for spelling in dict.fromkeys([visible(name), with_latin_capitals(visible(name))]):
        bare = _BRACKETED.sub(" ", spelling)
        for part in dict.fromkeys([bare, spelling, *_BRACKETED.findall(spelling), *_DIVIDER.split(bare)]):
            keys += _readings(without_roles(_words(part)))
    return tuple(filter(None, dict.fromkeys(keys)))


@lru_cache(maxsize=4096)
def name_fits(name: str, spelling: str) -> bool:
    """Whether a domain or an address spells a word of the name, its initials, or its Japanese reading."""
    letters = skeleton(spelling.rpartition(".")[0] or spelling)
    name = visible(name)
    words = [word for word in _words(name) if not is_role(word)]
    initials = "".join(word[0] for word in _words(name))
    spelled_out = [*words, "".join(words), initials, *map(skeleton, readings_of(name))]
    is_within = len(letters) >= _SHORTEST and letters in "".join(words)
    return is_within or any(len(word) >= _SHORTEST and word in letters for word in spelled_out)


def addresses_in(name: str) -> list[str]:
    """Addresses and domains that a name spells out."""
    return [spelled(found) for found in _ADDRESS.findall(visible(name).lower())]


@lru_cache(maxsize=4096)
def names_a_service(name: str, site: str) -> bool:
    """As "Ann Lee (Notes)" and "Ann Lee via Notes" do at notes.example."""
    before, *after = _THROUGH.split(visible(name), maxsplit=1)
    return bool(before and after) and name_fits(after[0].rstrip(")]】"), site) and not name_fits(before, site)


def is_role_address(local: str) -> bool:
    return any(map(is_role, _words(local.partition("+")[0])))


def _words(text: str) -> list[str]:
    return [word for word in map(skeleton, _WORD_BREAK.split(text)) if word]


def _readings(words: list[str]) -> list[str]:
    """As it stands, with the family name at the other end, and without words added before or after."""
    whole = "".join(words)
    runs = [words[1:] + words[:1], words[-1:] + words[:-1]]
    runs += [run for size in range(2, min(len(words), 5)) for run in (words[:size], words[-size:])]
    if len(words) == 3 and len(words[1]) == 1:
        runs.append(words[::2])
    readings = [whole, *map("".join, runs)]
    if is_unspaced(whole):
        sizes = range(_SHORTEST_UNSPACED_PART, min(len(whole), _LONGEST_PART))
        readings += [part for size in sizes for part in (whole[:size], whole[-size:])]
    return readings
