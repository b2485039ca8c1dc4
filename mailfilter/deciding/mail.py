"""All that a decision needs of one message."""

from dataclasses import dataclass, field, replace
from typing import Self

from mailfilter.mail.faults import noting_faults, tolerating_faults
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import tokenise
from mailfilter.senders import Facts, Known


@dataclass(frozen=True, slots=True)
class Mail:
    tokens: list[str] = field(repr=False)
    facts: Facts = field(default_factory=Facts)
    address: str = ""
    """The sender's, as rules and folders see it."""
    list_id: str = ""
    is_usual_server: bool | None = None
    """Whether its topmost Authentication-Results are from the server of the entrance that it came by."""

    def arriving(self, entrance: str, known: Known) -> Self:
        return replace(self, is_usual_server=known.receivers.is_usual(entrance, self.facts.reports))

    @classmethod
    def of(cls, message: ParsedMessage) -> "Mail":
        tokens: list[str] = []
        with noting_faults() as faults, tolerating_faults():
            tokens = tokenise(message)
        return cls(tokens, Facts.of(message.marked(faults)), message.from_address, message.list_id)
