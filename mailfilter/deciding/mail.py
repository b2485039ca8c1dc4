"""All that a decision needs of one message."""

from dataclasses import dataclass, field, replace
from typing import Self

from mailfilter.bayes import Document
from mailfilter.mail.faults import noting_faults, tolerating_faults
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import tokenise
from mailfilter.senders import Facts, Known
from mailfilter.senders.traits import traits_of


@dataclass(frozen=True, slots=True)
class Mail:
    tokens: list[str] = field(repr=False)
    facts: Facts = field(default_factory=Facts)
    address: str = ""
    """The sender's, as rules and folders see it."""
    list_id: str = ""
    is_usual_server: bool | None = None
    """Whether its topmost Authentication-Results are from the server of the entrance that it came by."""
    subject: str = field(default="", repr=False, kw_only=True)
    gmail_category: str = ""
    """Of mail from a Gmail Takeout."""

    def arriving(self, entrance: str, known: Known) -> Self:
        return replace(self, is_usual_server=known.receivers.is_usual(entrance, self.facts.reports))

    @classmethod
    def of(cls, message: ParsedMessage) -> "Mail":
        facts, words, traits = Facts.of(message), Document(), list[str]()
        with noting_faults() as faults:
            with tolerating_faults():
                words = tokenise(message)
            with tolerating_faults():
                traits = traits_of(message, facts)
        if faults.were_met:
            facts = replace(facts, has_fault=True)
        return cls(
            Document([*traits, *words], words.text),
            facts,
            message.from_address,
            message.list_id,
            subject=message.subject,
        )
