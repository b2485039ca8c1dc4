"""Who a message says that it is from, as allow and block rules see it."""

import re
from dataclasses import dataclass

from .parsed import ParsedMessage

_COMMENT = re.compile(r"\([^()]*\)")
_DMARC_FAILED = re.compile(r"(?:^|[;\s])dmarc\s*=\s*fail\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Origin:
    address: str
    list_id: str
    failed_dmarc: bool

    @classmethod
    def of(cls, message: ParsedMessage) -> "Origin":
        # RFC 8601. Every such field counts: a forger gains nothing by adding a failure, and a forged
        # pass cannot hide the receiving server's own result.
        results = (value for name, value in message.headers if name == "authentication-results")
        failed = any(_DMARC_FAILED.search(_COMMENT.sub(" ", value)) for value in results)
        return cls(message.from_address, message.list_id, failed)
