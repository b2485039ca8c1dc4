"""What a reader asks of an explanation. It is all in the address, so asking changes nothing."""

from dataclasses import dataclass

from django.core.exceptions import BadRequest
from django.http import HttpRequest, QueryDict

from mailfilter.mail.tokens import plain_spelling
from mailfilter.models import ClassifierKind

MAX_LEFT_OUT = 50
_PARAMETERS = ("about", "clues", "word", "lessons", "without", "why", "tint")


@dataclass(frozen=True, slots=True)
class Inquiry:
    query: QueryDict
    """What the explanation's own links build on."""
    kind: ClassifierKind
    word: str
    left_out: list[str]
    lists_all: bool

    @property
    def is_asked(self) -> bool:
        return any(name in self.query for name in _PARAMETERS)

    @property
    def tints_all(self) -> bool:
        return self.query.get("tint") == "all"

    def toggling(self, token: str) -> list[str]:
        """The words left out, once this one has been left out or put back."""
        word = plain_spelling(token)
        others = [other for other in self.left_out if other != word]
        return others if word in self.left_out else [*others, word]


def take_inquiry(request: HttpRequest) -> Inquiry:
    """Takes it out of `request.GET`, so that the list's links do not carry it to other messages."""
    query, rest = request.GET.copy(), request.GET.copy()
    for name in _PARAMETERS:
        rest.pop(name, None)
    request.GET = rest  # type: ignore[assignment]
    # Remote images are loaded one time only.
    query.pop("remote", None)
    left_out = list(dict.fromkeys(plain_spelling(word) for word in query.getlist("without") if word))
    if len(left_out) > MAX_LEFT_OUT:
        raise BadRequest(f"At most {MAX_LEFT_OUT} words can be left out.")
    kind = next((one for one in ClassifierKind if one == query.get("about")), ClassifierKind.SPAM)
    return Inquiry(query, kind, query.get("word", ""), left_out, query.get("clues") == "all")
