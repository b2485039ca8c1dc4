"""Which header fields lie under a DKIM signature that a server has passed (RFC 6376 and RFC 6008)."""

from collections.abc import Collection, Mapping, Sequence

from mailfilter.mail.parsed import ParsedMessage

from .authentication import results_in

_MOST_SIGNATURES = 20
_LONGEST_SIGNATURE = 8000

Tags = Mapping[str, str]


def coverage(message: ParsedMessage, fields: Collection[str]) -> dict[str, bool]:
    """For each server that reports, topmost first: whether it passed a signature over all these fields."""
    values = message.fields.get("dkim-signature", ())
    is_readable = len(values) <= _MOST_SIGNATURES and all(len(one) <= _LONGEST_SIGNATURE for one in values)
    signatures = list(map(_tags, values)) if is_readable else []
    return {
        server: any(
            result.outcome == "pass" and _covers(result.properties, signatures, fields)
            for result in results.get("dkim", ())
        )
        for server, results in results_in(message.headers).items()
    }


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


def _tags(signature: str) -> Tags:
    tags = (tag.partition("=") for tag in "".join(signature.lower().split()).split(";"))
    return {name: value for name, _, value in tags}
