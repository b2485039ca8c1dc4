"""What each token is about: the group that it belongs to, and within that its topic."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, pgettext_lazy

from mailfilter.mail.tokens import TokenName, TokenSource, describe_token, plain_spelling
from mailfilter.senders import is_check


class ClueKind(TextChoices):
    SENDER = "sender", gettext_lazy("Sender and checks")
    SUBJECT = "subject", pgettext_lazy("group of clues", "Subject")
    WORDING = "wording", gettext_lazy("Wording")
    LINKS = "links", gettext_lazy("Links")
    LAYOUT = "layout", gettext_lazy("Layout and files")
    ROUTE = "route", gettext_lazy("Delivery route")


@dataclass(frozen=True, slots=True)
class Topic:
    """Tokens of one topic share a row."""

    kind: ClueKind
    title: str = ""
    """Not yet translated. Without one, the topic is `word`: a word, a link's domain, a check or a trait."""
    word: str = ""

    @property
    def name(self) -> str:
        return _(self.title) if self.title else self.word


FROM = Topic(ClueKind.SENDER, gettext_noop("Name and address"))
_REPLIES = Topic(ClueKind.SENDER, gettext_noop("Addresses for replies and bounces"))
_PROGRAM = Topic(ClueKind.SENDER, gettext_noop("Sending program"))
_SIGNATURES = Topic(ClueKind.SENDER, gettext_noop("Signatures and authentication"))
_HTML = Topic(ClueKind.LAYOUT, gettext_noop("HTML formatting"))
_FORMAT = Topic(ClueKind.LAYOUT, gettext_noop("Format and encoding"))
_FILES = Topic(ClueKind.LAYOUT, gettext_noop("Attachments"))
_PATHS = Topic(ClueKind.LINKS, gettext_noop("Words inside the links"))
_SERVERS = Topic(ClueKind.ROUTE, gettext_noop("Servers on the way"))
_RECIPIENTS = Topic(ClueKind.ROUTE, gettext_noop("How it is addressed"))
_LIST = Topic(ClueKind.ROUTE, gettext_noop("Mailing list"))
_THREAD = Topic(ClueKind.ROUTE, gettext_noop("Part of a conversation"))
_PRIORITY = Topic(ClueKind.ROUTE, gettext_noop("Priority marks"))
_HEADERS = Topic(ClueKind.ROUTE, gettext_noop("Headers and their order"))
_PUNCTUATION = gettext_noop("Punctuation")

_BY_SOURCE = {
    TokenSource.SENDER: FROM,
    TokenSource.RECIPIENT: _RECIPIENTS,
    TokenSource.ROUTE: _SERVERS,
    TokenSource.HEADER_ORDER: _HEADERS,
    TokenSource.HTML_TAG: _HTML,
    TokenSource.HTML_ATTRIBUTE: _HTML,
    TokenSource.PART_TYPE: _FORMAT,
    TokenSource.FORM: _FORMAT,
    TokenSource.LANGUAGE: _FORMAT,
    TokenSource.CHARSET: _FORMAT,
    TokenSource.ATTACHMENT_TYPE: _FILES,
}
# A name that ends in a hyphen stands for all that start with it.
_FIELDS = {
    FROM: "from organization",
    _REPLIES: "reply-to return-path sender errors-to x-sender",
    _PROGRAM: "x-mailer user-agent x-mimeole message-id",
    _SIGNATURES: "authentication-results received-spf dkim-signature domainkey-signature arc-",
    _FORMAT: "mime-version content-",
    _SERVERS: "received x-received x-originating-ip x-authentication-warning",
    _RECIPIENTS: "to cc bcc delivered-to x-original-to envelope-to",
    _LIST: "list- mailing-list precedence x-beenthere x-mailman- x-mailing-list x-loop x-egroups-",
    _THREAD: "in-reply-to references thread-",
    _PRIORITY: "x-priority x-msmail-priority importance",
}
_TRAITS = {
    ClueKind.LINKS: ("link", "phone"),
    ClueKind.LAYOUT: ("image", "html", "bare", "hidden"),
    ClueKind.ROUTE: ("thread", "addressed", "one_click"),
}
"""By how their names begin. The others are about the sender."""
_BY_FIELD = {field: topic for topic, fields in _FIELDS.items() for field in fields.split()}
_OF_HEADERS = (TokenSource.HEADER_VALUE, TokenSource.HEADER_PRESENT, TokenSource.HEADER_SHAPE)


def topics_of(tokens: Collection[str]) -> dict[str, Topic]:
    """Of one message. A word that stands in its subject belongs there with all its tokens."""
    names = {token: describe_token(token) for token in tokens}
    in_subject = {name.word for name in names.values() if name.source is TokenSource.SUBJECT}
    return {token: _topic(token, name, in_subject) for token, name in names.items()}


def kinds_of(tokens: Collection[str]) -> dict[str, ClueKind]:
    return {token: topic.kind for token, topic in topics_of(tokens).items()}


def _topic(token: str, name: TokenName, in_subject: Collection[str]) -> Topic:
    if is_check(token):
        return Topic(ClueKind.SENDER, word=token)
    if name.source is TokenSource.TRAIT:
        kind = next(
            (kind for kind, starts in _TRAITS.items() if name.word.startswith(starts)), ClueKind.SENDER
        )
        return Topic(kind, word=token)
    if name.source in _BY_SOURCE:
        return _BY_SOURCE[name.source]
    if name.source in _OF_HEADERS:
        family = name.field[: name.field.find("-", len("x-")) + 1]
        return _BY_FIELD.get(name.field) or _BY_FIELD.get(family, _HEADERS)
    match name.source:
        case TokenSource.LINK if name.word.startswith("/"):
            return _PATHS
        case TokenSource.LINK:
            return Topic(ClueKind.LINKS, word=".".join(name.word.split(".")[-2:]))
        case TokenSource.PUNCTUATION:
            return Topic(ClueKind.SUBJECT if name.field == "subject" else ClueKind.WORDING, _PUNCTUATION)
        case TokenSource.SUBJECT_PAIR:
            return Topic(ClueKind.SUBJECT, word=name.word.partition(" ")[0])
    word = plain_spelling(token)
    return Topic(ClueKind.SUBJECT if word in in_subject else ClueKind.WORDING, word=word)
