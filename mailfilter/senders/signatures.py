"""Which header fields lie under a DKIM signature that a server has passed (RFC 6376 and RFC 6008)."""

from collections.abc import Collection, Mapping, Sequence

from mailfilter.mail.parsed import ParsedMessage

from .authentication import Report, report_of, results_in, tags_of

_MOST_SIGNATURES = 20
_LONGEST_SIGNATURE = 8000

Tags = Mapping[str, str]


def coverage(message: ParsedMessage, fields: Collection[str]) -> list[Report]:
    """Each server's report, in which only a signature over all these fields counts as a pass."""
    values = message.fields.get("dkim-signature", ())
    is_readable = len(values) <= _MOST_SIGNATURES and all(len(one) <= _LONGEST_SIGNATURE for one in values)
    signatures = list(map(tags_of, values)) if is_readable else []
    reports = []
    for (server, hop), results in results_in(message.headers).items():
        passed = (one.properties for one in results.get("dkim", ()) if one.outcome == "pass")
        is_covered = any(_covers(properties, signatures, fields) for properties in passed)
        reports.append(report_of(server, hop, results, "")._replace(has_passed=is_covered))
    return reports


def _covers(properties: Tags, signatures: Sequence[Tags], fields: Collection[str]) -> bool:
    """Anyone can add a signature that does not hold, so every one that the result may mean must cover."""
    meant = [one for one in signatures if _may_mean(properties, one)]
    return bool(meant) and all(set(fields) <= set(one.get("h", "").split(":")) for one in meant)


def _may_mean(properties: Tags, signature: Tags) -> bool:
    domain = properties.get("header.d") or properties.get("header.i", "").rpartition("@")[2]
    return (
        bool(domain)
        # The identity may be in a subdomain of the signer's.
        and f".{domain}".endswith(f".{signature.get('d')}")
        and properties.get("header.s") in (None, signature.get("s"))
        and signature.get("b", "").startswith(properties.get("header.b", "").rstrip("=_"))
    )
