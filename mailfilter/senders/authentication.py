"""What each server says in Authentication-Results (RFC 8601)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .domains import site_of, spelled

_LONGEST_FIELD = 8000
_LONGEST_NAME = 100
_MOST_FIELDS = 12
_MOST_SIGNERS = 5
_PIECE = re.compile(r'\\.|[()"]|[^\\()"]+', re.S)
_RESULT = re.compile(r"\s*([a-z-]+)\s*(?:/\s*\d+\s*)?=\s*([a-z]+)")
_PROPERTY = re.compile(r"\s(header\.(?:[dibs]|from)|smtp\.mailfrom)\s*=\s*(\S+)")


class Report(NamedTuple):
    server: str
    """Its authserv-id. Microsoft gives none."""
    has_failed: bool
    """DMARC failed. A domain without a record gives `none`, which is no failure."""
    has_passed: bool
    """DMARC, DKIM or SPF passed for the domain in From."""
    signers: tuple[str, ...]
    """The organisational domains whose DKIM signatures hold."""


class Result(NamedTuple):
    outcome: str
    site: str
    properties: dict[str, str]


def reports_in(headers: Iterable[tuple[str, str]], site: str) -> tuple[Report, ...]:
    """One for each server, topmost first. `site` is the domain in From."""
    return tuple(_report(server, results, site) for server, results in results_in(headers).items())


def results_in(headers: Iterable[tuple[str, str]]) -> dict[str, dict[str, list[Result]]]:
    """By server, topmost first, and then by method.

    A server may write a field for each method. The topmost result of a method stands, and what lies under
    the next Received came with the message.
    """
    servers: dict[str, dict[str, list[Result]]] = {}
    closed: set[str] = set()
    fields = 0
    for name, value in headers:
        if name == "received":
            closed.update(servers)
        elif name == "authentication-results" and (fields := fields + 1) <= _MOST_FIELDS:
            server, results = _parse(value)
            if server not in closed:
                servers[server] = results | servers.get(server, {})
    return servers


def _report(server: str, results: dict[str, list[Result]], site: str) -> Report:
    passed = {
        method: [one.site for one in results.get(method, ()) if one.outcome == "pass"]
        for method in ("dmarc", "dkim", "spf")
    }
    has_failed = any(one.outcome == "fail" for one in results.get("dmarc", ()))
    is_aligned = "" in passed["dmarc"] or any(site in sites for sites in passed.values())
    signers = sorted(set(filter(None, passed["dkim"])))[:_MOST_SIGNERS]
    return Report(server, has_failed, bool(site) and is_aligned and not has_failed, tuple(signers))


def _parse(value: str) -> tuple[str, dict[str, list[Result]]]:
    clauses = _without_comments(value[:_LONGEST_FIELD].lower()).split(";")
    server = "" if "=" in clauses[0] else "".join(clauses[0].split()[:1])[:_LONGEST_NAME]
    results: dict[str, list[Result]] = {}
    for clause in clauses:
        if found := _RESULT.match(clause):
            named = dict(_PROPERTY.findall(clause))
            domains = (value for name, value in named.items() if name not in ("header.b", "header.s"))
            domain = named.get("header.d") or next(domains, "")
            results.setdefault(found[1], []).append(
                Result(found[2], site_of(spelled(domain[-_LONGEST_NAME:])), named)
            )
    return server, results


def _without_comments(value: str) -> str:
    """Quoted text is the sender's, so it may neither end a clause nor begin a property."""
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
    return "".join(kept)
