"""Where links really lead, and which of them name another site in their text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from urllib.parse import unquote

import idna
from publicsuffixlist import PublicSuffixList

# As browsers read it: any run of slashes or backslashes follows the scheme, and a backslash ends the host.
_AUTHORITY = re.compile(r"https?:[/\\]*([^/\\?#]*)", re.I)
_IGNORED_IN_URL = re.compile(r"^[\x00-\x20]+|[\t\r\n]")
_PORT = re.compile(r":\d*$")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# Japanese has no spaces, so its letters are part of a host only after a scheme.
_LETTER = r"[^\W_\u2e80-\uffff]"
_NAMED = re.compile(
    rf"""https?://(?P<url> (?:[\w-]{{1,63}}\.){{1,10}} (?:[a-z0-9-]+|\w+) ) (?:[/?\#][!-~]*)?
       | (?<![a-z0-9._+-]) [a-z0-9._+-]{{1,64}}@[a-z0-9.-]+
       | (?<!{_LETTER}|-) (?P<bare> (?:(?:{_LETTER}|-){{1,63}}\.){{1,10}} (?:{_LETTER}|-)+ ) (?:/[!-~]*)?""",
    re.X,
)
# A short name for .NET, such as ASP.NET, unless a scheme, another label or a path makes an address of it.
_PRODUCT = re.compile(r"(?<![!-'*-~])(?:[A-Z]{2,4}\.NET|(?:ASP|ADO|VB)\.[Nn]et)(?![A-Za-z0-9/@-]|\.\w)")
_FILE_ENDINGS = frozenset({"zip", "mov", "md", "py", "sh", "rs", "java"})  # also top-level domains
_RESERVED_ENDINGS = frozenset({"example", "test", "invalid"})  # RFC 2606
_READ_CHARACTERS = 300
_LONGEST_HOST = 253
_COUNTED_LINKS = 5

# Only this host is known to lead where its parameter says. Anyone else's could lead anywhere.
_HOST = ".safelinks.protection.outlook.com"
_WRAPPED = re.compile(
    rf"""https://[a-z0-9-]{{1,63}}{re.escape(_HOST)}/[\w/-]{{0,60}}\?([^\s"'<>\x80-\U0010ffff]*)""",
    re.I | re.A,
)
_TARGET = re.compile(r"(?:^|&|&amp;)url=([^&#]*)", re.I)
_MAX_WRAPPINGS = 3  # a forwarded link is wrapped again


@dataclass(frozen=True, slots=True)
class DeceptiveLink:
    """Both hosts are in ASCII, so that a look-alike letter shows."""

    named_host: str
    target_host: str


def target_host(url: str) -> str:
    """The host that a browser would visit. Empty unless it is a web address."""
    found = _AUTHORITY.match(_IGNORED_IN_URL.sub("", url))
    return _in_ascii(unquote(_PORT.sub("", found[1].rpartition("@")[2].strip()))) if found else ""


def click_counters(urls: Iterable[str]) -> frozenset[str]:
    """The hosts that many different links of one message go through. A lure mostly has one target."""
    hosts = Counter(target_host(_unwrapped(url)) for url in {url.partition("#")[0] for url in urls})
    return frozenset(host for host, links in hosts.items() if links >= _COUNTED_LINKS)


def check_link(text: str, url: str, counters: frozenset[str] = frozenset()) -> DeceptiveLink | None:
    """Behind one of `counters`, a bare name such as News.com is a mention, and only an address a promise."""
    if ("." not in text and text.isascii()) or not (target := target_host(_unwrapped(url))):
        return None
    seen = " ".join(_INVISIBLE.sub("", _unwrapped(text)).split())[:_READ_CHARACTERS]
    seen = unicodedata.normalize("NFKC", seen)[:_READ_CHARACTERS]
    for found in _NAMED.finditer(_PRODUCT.sub(" ", seen).lower()):
        named = _in_ascii(found["url"] or found["bare"] or "")
        if named and (found["url"] or _reads_as_host(named)):
            if target in counters and found[0] == found["bare"] and not named.startswith("www."):
                continue
            if owned_part(named) != owned_part(target) and not _is_within_host(found, owned_part(target)):
                return DeceptiveLink(named, target)
    return None


def _is_within_host(found: re.Match[str], host: str) -> bool:
    """Japanese letters beside a name may be the sentence, or the rest of the host: みほんshop.example."""
    try:
        written = idna.decode(host)
    except UnicodeError:
        return False
    start = found.string.find(written)
    is_overlapped = start >= 0 and start < found.end() <= start + len(written)
    return is_overlapped and not written.isascii()


def _unwrapped(link: str) -> str:
    """Only a link that is itself wrapped: one that merely holds a wrapped link goes to its own host."""
    return unwrap_links(link) if target_host(link).endswith(".outlook.com") else link


def _in_ascii(host: str) -> str:
    """As browsers spell it (UTS 46). Python's own codec would turn straße into strasse."""
    host = host[-_LONGEST_HOST:].lower()
    if host.isascii():
        return host.rstrip(".")
    try:
        labels = idna.uts46_remap(host, std3_rules=False).rstrip(".").split(".")
        return ".".join(one if one.isascii() else "xn--" + one.encode("punycode").decode() for one in labels)
    except UnicodeError:
        return host.encode("ascii", "backslashreplace").decode()


def _reads_as_host(name: str) -> bool:
    """Unlike report.pdf or 3.5."""
    ending = name.rpartition(".")[2]
    if name.startswith("www.") or ending in _RESERVED_ENDINGS:
        return True
    return ending not in _FILE_ENDINGS and bool(_suffixes().publicsuffix(name, accept_unknown=False))


def owned_part(host: str) -> str:
    """The part of a host that one party owns: example.co.jp for news.example.co.jp."""
    if host.rpartition(".")[2].isdigit():
        return host
    return str(_suffixes().privatesuffix(host.removeprefix("www.")) or host.removeprefix("www."))


def is_public_suffix(domain: str) -> bool:
    """Such as com or co.jp, under which unrelated parties have domains. So is any single label."""
    return bool(_suffixes().is_public(domain))


@lru_cache(maxsize=4096)
def is_on_shared_host(site: str) -> bool:
    """Whether it is one of many that a hosting company hands out, such as a name under pages.dev."""
    return bool(_suffixes(only_icann=True).privatesuffix(site) not in (site, None))


@cache
def _suffixes(*, only_icann: bool = False) -> PublicSuffixList:
    return PublicSuffixList(only_icann=only_icann)


def unwrap_links(text: str) -> str:
    """The text, with each wrapped link replaced by the one that the sender wrote."""
    for _ in range(_MAX_WRAPPINGS):
        if _HOST not in text:
            break
        text = _WRAPPED.sub(_target, text)
    return text


def _target(link: re.Match[str]) -> str:
    targets = _TARGET.findall(link[1])
    target = unquote(targets[0]) if len(targets) == 1 else ""
    return target if target.lower().startswith(("http://", "https://")) else link[0]
