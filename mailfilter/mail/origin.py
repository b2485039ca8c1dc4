"""Who a message says that it is from, as allow and block rules see it."""

from dataclasses import dataclass

from .parsed import ParsedMessage


@dataclass(frozen=True, slots=True)
class Origin:
    address: str
    list_id: str
    failed_dmarc: bool = False
    """As stored with a message. For new mail it is in the assessment, which knows which server to believe."""

    @classmethod
    def of(cls, message: ParsedMessage) -> "Origin":
        return cls(message.from_address, message.list_id)
