"""Who owns a domain, and whether one is made to be taken for another."""

import re
from contextlib import suppress
from functools import lru_cache

from mailfilter.mail.links import owned_part

from .roles import is_role
from .skeletons import skeleton

_FREE_MAIL = """
126 163 aol att au biglobe btinternet comcast daum docomo earthlink ezweb fastmail free gmail gmx googlemail
hanmail hey hotmail icloud laposte libero live mac mail me msn naver nifty ocn orange outlook pm posteo proton
protonmail qq rambler rediffmail rocketmail seznam sina so-net softbank t-online tuta tutanota verizon wanadoo
web yahoo yandex ybb ymail zoho
"""
_PROVIDERS = frozenset(_FREE_MAIL.split())
_RESTRICTED = re.compile(r"gov|mil|edu|(?:gov|gouv|go|lg|ac)\.[a-z]{2}")
_END = 3
# The shorter a label, the likelier that an honest stranger's lies close to it.
_TO_RESPELL, _TO_MISTYPE, _TO_REUSE = 4, 6, 8
_LABELS_READ = 12


def spelled(address: str) -> str:
    """An address or a host in lower case, with its domain in ASCII."""
    local, at, host = address.lower().rstrip(".").rpartition("@")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return local + at + host


@lru_cache(maxsize=4096)
def site_of(address: str) -> str:
    """The organisational domain of an address or a host."""
    return owned_part(address.rpartition("@")[2])


def is_free_mail(site: str) -> bool:
    """Whether anyone can have an address there, so that the domain vouches for nobody."""
    label = site.partition(".")[0]
    return label in _PROVIDERS or (label.endswith("mail") and "-" not in label)


def is_restricted(site: str) -> bool:
    """Whether only governments and schools can have a domain with its ending."""
    return bool(_RESTRICTED.fullmatch(site.partition(".")[2]))


@lru_cache(maxsize=4096)
def ends_of(site: str) -> tuple[str, ...]:
    """A slip in one place leaves one end of a label whole, so the ends find what it may imitate."""
    shape = _shape(site.partition(".")[0])
    return (f"{shape[:_END]}-", f"-{shape[-_END:]}") if shape else ()


@lru_cache(maxsize=4096)
def ends_within(host: str) -> tuple[str, ...]:
    site = site_of(host)
    parts = [site, *site.partition(".")[0].split("-")[:_LABELS_READ], *host.split(".")[:-2][:_LABELS_READ]]
    # In a label of six letters, a swap in the middle touches both ends.
    parts.append(site[: _END - 1] + site[_END : _END + 1] + site[_END - 1 : _END] + site[_END + 1 :])
    return tuple(dict.fromkeys(end for part in parts for end in ends_of(part)))


def imitates(host: str, known_site: str) -> bool:
    site = site_of(host)
    (label, _, ending), (known_label, _, known_ending) = site.partition("."), known_site.partition(".")
    if site == known_site or label in _PROVIDERS or not known_ending:
        return False
    if any(f".{known_site}{joint}" in f".{host}" for joint in ".-") and label != known_label:
        return True
    shape, known = _shape(label), _shape(known_label)
    if label == known_label:
        return len(known) >= _TO_MISTYPE and label != "example"  # nobody's (RFC 2606), as in the sample mail
    if shape == known:
        return len(known) >= _TO_RESPELL or label.startswith("xn--")
    if label.rstrip("0123456789") == known_label.rstrip("0123456789") != known_label:
        return False  # two of a numbered series
    if _is_one_slip(shape, known):
        return len(known) >= (_TO_MISTYPE if ending == known_ending else _TO_REUSE)
    return known_label not in _PROVIDERS and not is_role(known) and _adds_a_word(label, known)


@lru_cache(maxsize=4096)
def _shape(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            label = label[4:].encode().decode("punycode")
    return skeleton(label)


def _is_one_slip(one: str, other: str) -> bool:
    """A letter added, dropped or changed, or two swapped."""
    at = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return abs(len(one) - len(other)) == 1
    one, other = one[at:], other[at:]
    return other in (one[1:], one[1::-1] + one[2:]) or other[1:] in (one, one[1:])


def _adds_a_word(label: str, known: str) -> bool:
    before, found, after = _shape(label).partition(known)
    if not found or len(known) <= _TO_RESPELL:
        return False
    if all(is_role(added) for added in (before, after) if added):
        return True
    words = [skeleton(word) for word in label.split("-")[:_LABELS_READ]]
    runs = ("".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
    return len(known) >= _TO_REUSE and known in runs
