"""Says in plain words where a token was found."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mailfilter.mail.tokens import TokenName, TokenSource, describe_token
from mailfilter.senders import is_check

from ..sentences import title_of
from .traits import sentence_of_trait

_SOURCES = {
    TokenSource.BODY: gettext_lazy("Word in the message"),
    TokenSource.SUBJECT_PAIR: gettext_lazy("Phrase in the subject"),
    TokenSource.OPENING: gettext_lazy("Among the first words"),
    TokenSource.CAPITALS: gettext_lazy("Written in capitals"),
    TokenSource.HEADER_ORDER: gettext_lazy("Headers in this order"),
    TokenSource.ROUTE: gettext_lazy("On the delivery route"),
    TokenSource.SUBJECT: gettext_lazy("Word in the subject"),
    TokenSource.HEADER_PRESENT: gettext_lazy("Has this header"),
    TokenSource.HTML_TAG: gettext_lazy("HTML formatting tag"),
    TokenSource.PART_TYPE: gettext_lazy("Kind of content"),
    TokenSource.FORM: gettext_lazy("Kind of content"),
    TokenSource.LANGUAGE: gettext_lazy("Language"),
    TokenSource.CHARSET: gettext_lazy("Character encoding"),
    TokenSource.ATTACHMENT_TYPE: gettext_lazy("Kind of attachment"),
}
_RUNS = str.maketrans({"9": "123", "A": "ABC", "a": "abc", "x": "Ab1"})
_HEADERS = {
    "received": gettext_lazy("On the delivery route"),
    "return-path": gettext_lazy("In the bounce address"),
    "reply-to": gettext_lazy("In the reply address"),
    "message-id": gettext_lazy("In the message’s ID"),
    "list-id": gettext_lazy("In the mailing list’s name"),
    "x-mailer": gettext_lazy("In the sending program’s name"),
    "user-agent": gettext_lazy("In the sending program’s name"),
    "content-type": gettext_lazy("In the message’s format"),
    "content-transfer-encoding": gettext_lazy("In how the text is packed"),
    "authentication-results": gettext_lazy("In the checks on the sender"),
}


@dataclass(frozen=True, slots=True)
class ShownToken:
    word: str
    source: str
    is_check: bool = False


def show_token(token: str, sender_name: str = "") -> ShownToken:
    if is_check(token):
        return ShownToken(title_of(token), _("A check, not learned from words"), is_check=True)
    name = describe_token(token)
    if name.source is TokenSource.TRAIT:
        return ShownToken(sentence_of_trait(name.word, sender_name), _("A trait of the message"))
    if name.source is TokenSource.HEADER_SHAPE:
        return ShownToken(_("%(name)s pattern") % {"name": name.field.title()}, _source_of(name))
    word = f"{name.field}={name.word}" if name.source is TokenSource.HTML_ATTRIBUTE else name.word
    return ShownToken(word, _source_of(name))


def _example_of(shape: str) -> str:
    """A value that has this shape: `<123.ABC@abc.abc>` for `<9.A@a.a>`."""
    return shape.translate(_RUNS)


def _source_of(name: TokenName) -> str:
    match name.source:
        case TokenSource.SENDER if name.word.startswith("@"):
            return _("Sender’s domain")
        case TokenSource.SENDER:
            return _("Sender’s address") if "@" in name.word else _("In the sender’s name")
        case TokenSource.RECIPIENT if name.word.startswith("@"):
            return _("Recipient’s domain")
        case TokenSource.RECIPIENT:
            return _("Recipient’s address") if "@" in name.word else _("In a recipient’s name")
        case TokenSource.LINK:
            return _("In a link’s path") if name.word.startswith("/") else _("Links to this site")
        case TokenSource.PUNCTUATION:
            return _("Subject punctuation") if name.field == "subject" else _("Text punctuation")
        case TokenSource.HTML_ATTRIBUTE:
            return _("HTML formatting setting")
        case TokenSource.HEADER_SHAPE:
            return _("How its letters and digits are arranged, as in %(example)s") % {
                "example": _example_of(name.word)
            }
        case TokenSource.HEADER_VALUE:
            return str(_HEADERS.get(name.field) or _("In the %(name)s header") % {"name": name.field.title()})
    return str(_SOURCES.get(name.source) or _("Elsewhere in the message"))
