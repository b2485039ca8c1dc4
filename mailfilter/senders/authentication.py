"""What each server says in Authentication-Results (RFC 8601). `trust` decides which one is believed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .domains import site_of, spelled

_LONGEST_FIELD = 32_000
_LONGEST_NAME = 100
_MOST_FIELDS = 20
_MOST_SIGNERS = 5
_MOST_SEALS = 10
_METHODS = ("arc", "dkim", "dmarc", "spf")
_PIECE = re.compile(r'\\.|[()"]|[^\\()"]+', re.S)
_RESULT = re.compile(r"\s*([a-z-]+)\s*(?:/\s*\d+\s*)?=\s*([a-z]+)")
_PROPERTY = re.compile(r"\s(header\.(?:[dibs]|from)|smtp\.mailfrom)\s*=\s*(\S+)")
_DMARC_FAILURE = re.compile(r"dmarc\s*=\s*fail")


class Report(NamedTuple):
    server: str
    """Its authserv-id. Microsoft's older mail has none."""
    has_failed: bool = False
    """DMARC failed. A domain without a record gives `none`, which is no failure."""
    has_passed: bool = False
    """DMARC, DKIM or SPF passed for the domain in From."""
    signers: tuple[str, ...] = ()
    """The organisational domains whose DKIM signatures hold."""
    hop: int = 0
    """How many Received fields stand above it."""
    methods: tuple[str, ...] = ()
    """Those for which it gives a result."""
    envelope_site: str = ""
    """The domain for which SPF passed."""
    has_intact_seals: bool = False

    @property
    def organisation(self) -> str:
        return organisation_of(self.server)

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Report":
        return cls._make(
            [*(tuple(one) if isinstance(one, list) else one for one in stored), *cls("")[len(stored) :]]
        )


class Result(NamedTuple):
    outcome: str
    site: str
    properties: dict[str, str]


Results = dict[str, list[Result]]
"""By method."""


def organisation_of(server: str) -> str:
    """A provider writes under several names, such as dmarc.icloud.com and spf.icloud.com."""
    return (site_of(server) or server) if server else "microsoft.com"


def reports_in(headers: Iterable[tuple[str, str]], site: str) -> tuple[Report, ...]:
    """One for each server, topmost first. `site` is the domain in From."""
    return tuple(report_of(*key, results, site) for key, results in results_in(headers).items())


def results_in(headers: Iterable[tuple[str, str]]) -> dict[tuple[str, int], Results]:
    """By server and hop, topmost first.

    A server may write a field for each method. The topmost result of a method stands, and what lies under
    the next Received came with the message.
    """
    servers: dict[tuple[str, int], Results] = {}
    hops: dict[str, int] = {}
    fields = hop = 0
    for name, value in headers:
        if name == "received":
            hop += 1
        elif name == "authentication-results" and (fields := fields + 1) <= _MOST_FIELDS:
            server, results = _parse(value)
            if hops.setdefault(server, hop) == hop:
                above = servers.get((server, hop), {})
                if server.startswith("dkim") and "dkim" in above:  # it writes a field for each signature
                    above["dkim"] += results.get("dkim", [])
                servers[server, hop] = results | above
    return servers


def report_of(server: str, hop: int, results: Results, site: str) -> Report:
    passed = {
        method: [one.site for one in results.get(method, ()) if one.outcome == "pass"] for method in _METHODS
    }
    has_failed = any(one.outcome == "fail" for one in results.get("dmarc", ()))
    is_aligned = "" in passed["dmarc"] or site in (*passed["dmarc"], *passed["dkim"], *passed["spf"])
    return Report(
        server,
        has_failed,
        has_passed=bool(site) and is_aligned and not has_failed,
        signers=tuple(sorted(set(filter(None, passed["dkim"])))[:_MOST_SIGNERS]),
        hop=hop,
        methods=tuple(method for method in _METHODS if method in results),
        envelope_site="".join(passed["spf"][:1]),
        has_intact_seals=bool(passed["arc"]),
    )


def sealers_in(fields: Mapping[str, Sequence[str]], site: str) -> tuple[str, ...]:
    """Who sealed it (RFC 8617), from the last back to one that saw `site` pass. Nobody, if none saw that."""
    seals, records = fields.get("arc-seal", ()), fields.get("arc-authentication-results", ())
    if len(seals) != len(records) or len(seals) > _MOST_SEALS:
        return ()
    signers = {tags.get("i"): tags.get("d", "") for tags in map(tags_of, seals)}
    seen = {tags_of(number).get("i"): rest for number, _, rest in (one.partition(";") for one in records)}
    sealers = []
    for number in map(str, range(len(seals), 0, -1)):
        sealers.append(_site(signers.get(number, "")))
        if report_of("", 0, _parse(seen.get(number, ""))[1], site).has_passed:
            return tuple(sealers)
    return ()


def tags_of(signature: str) -> Mapping[str, str]:
    tags = (tag.partition("=") for tag in "".join(signature[:_LONGEST_FIELD].lower().split()).split(";"))
    return {name: value for name, _, value in tags}


def _parse(value: str) -> tuple[str, Results]:
    value = value.lower()
    text, is_whole = _without_comments(value[:_LONGEST_FIELD])
    clauses = text.split(";")
    server = "" if "=" in clauses[0] else "".join(clauses[0].split()[:1])[:_LONGEST_NAME].rstrip(".")
    results: Results = {}
    for clause in clauses:
        if found := _RESULT.match(clause):
            named = dict(_PROPERTY.findall(clause))
            domains = (value for name, value in named.items() if name not in ("header.b", "header.s"))
            domain = named.get("header.d") or next(domains, "")
            results.setdefault(found[1], []).append(Result(found[2], _site(domain), named))
    # Servers copy the sender's address into the field, where a stray bracket or quote would hide the rest.
    if (not is_whole or len(value) > _LONGEST_FIELD) and _DMARC_FAILURE.search(value):
        results["dmarc"] = [Result("fail", "", {})]
    return server, results


def _site(domain: str) -> str:
    return site_of(spelled(domain[-_LONGEST_NAME:]))


def _without_comments(value: str) -> tuple[str, bool]:
    """Also whether every comment and quote ends. Quoted text is the sender's, so it cannot end a clause."""
    kept, depth, is_quoted = [], 0, False
    for piece in _PIECE.findall(value):
        if piece == '"' and not depth:
            is_quoted = not is_quoted
        elif is_quoted:
            kept.append(re.sub(r"[;=\s]", "_", piece))
        elif piece in "()":
            depth = max(depth + (1 if piece == "(" else -1), 0)
            kept.append(" ")
        elif not depth:
            kept.append(piece)
    return "".join(kept), not (depth or is_quoted)
