"""Finding mail by words, with `from:`, `to:`, `subject:`, `in:`, `is:` and `has:`."""

import re
import unicodedata
from collections.abc import Callable

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, Lower, Replace
from django.db.models.lookups import Contains
from django.utils.translation import gettext as _

from mailfilter.mail.search_terms import UNSPACED, Phrase, signless_terms_of, terms_of
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Category, Message
from mailfilter.models.search import IS_OLD, with_phrases

from ..core.errors import Refused
from .folders import find_folder, find_place
from .snoozing import SNOOZED
from .waiting import waiting_for_answer

LONGEST_QUERY = 300

_FIELDS = {
    "from": Coalesce("search_entry__sender", Value(""), output_field=TextField()),
    "to": Coalesce("search_entry__recipients", Value(""), output_field=TextField()),
    "subject": Coalesce("search_entry__subject", Lower("subject")),
}
_OPERATORS = [*_FIELDS, "in", "is", "has", "category"]
STATES: dict[str, Callable[[User], Q]] = {
    "starred": lambda _owner: Q(is_starred=True),
    "snoozed": lambda _owner: SNOOZED,
    "waiting": waiting_for_answer,
}
_FLAGS = {
    "is:unread": Q(is_read=False),
    "is:read": Q(is_read=True),
    "has:attachment": Q(has_attachments=True),
    **{f"category:{one}": Q(category=one) for one in Category.values},
}
_PART = re.compile(rf'(?:((?a:{"|".join(_OPERATORS)})):\s*)?(?:["“「]([^"”」]*)["”」]?|(\S+))', re.IGNORECASE)
# What other mail programs take for an operator. A reply's subject and a URL only look like one.
_LIKE_AN_OPERATOR = re.compile(
    rf"(?!(?i:re|fwd?|mailto|{'|'.join(_OPERATORS)}):)[^\W\d][\w-]*:(?!//)|-(?=[^\W\d]|[\"“「])|(?:AND|OR|NOT)$"
)
# One word, or several of which the last is too long to be taken for the t of at&t.
_UNFINISHED = re.compile(r"[^\W_]+|\w.*[^\W\d_]{3}|.*\*")


def search(owner: User, query: str) -> QuerySet[Message]:
    """The messages, in any list, that match every part. An unquoted word matches the words that begin so."""
    if len(query) > LONGEST_QUERY:
        raise Refused(_("A search can be %(limit)s characters long at most.") % {"limit": LONGEST_QUERY})
    messages = Message.objects.filter(owner=owner)
    phrases: list[Phrase] = []
    old_phrases: list[Phrase] = []
    for operator, quoted, bare in _parts(query):
        text = quoted or bare
        if not fold(text).strip():
            # It would match everything, and a search can be the selection of a delete.
            raise Refused(_("There is nothing between the quotation marks."))
        if operator:
            messages = messages.filter(_condition(owner, operator.lower(), text))
        elif terms := terms_of(text):
            is_open = bool(_UNFINISHED.fullmatch(bare))
            phrases.append(Phrase.of(terms, is_open))
            if old_terms := signless_terms_of(text):
                old_phrases.append(Phrase.of(old_terms, is_open))
            else:
                messages = messages.filter(~IS_OLD | Q(subject__contains=text))
        else:
            messages = messages.filter(_condition(owner, "subject", text))
    return messages.filter(with_phrases(phrases, old_phrases)) if phrases else messages


def search_notice(query: str) -> str:
    """A word on the parts that look like operators and are not, or nothing."""
    found = (_LIKE_AN_OPERATOR.match(bare) for operator, _quoted, bare in _parts(query) if not operator)
    if not (unknown := dict.fromkeys(match[0] for match in found if match)):
        return ""
    return _("Search has no operator %(given)s and took it as text. It knows %(known)s") % {
        "given": ", ".join(f"“{one}”" for one in unknown),
        "known": " ".join(f"{one}:" for one in _OPERATORS),
    }


def _parts(query: str) -> list[tuple[str, str, str]]:
    """Each one's operator, and its text as quoted or as bare."""
    return _PART.findall(unicodedata.normalize("NFKC", query).replace("\0", "\ufffd"))


def _condition(owner: User, operator: str, text: str) -> Q:
    if field := _FIELDS.get(operator):
        if UNSPACED.search(text):
            # Such a name is written with a space and without.
            spaceless = Replace(field, Value(" "), output_field=TextField())
            return Q(Contains(spaceless, fold(text).replace(" ", "")))
        return Q(Contains(field, fold(text)))
    if operator == "in":
        place, folder = find_place(text), find_folder(owner.pk, text)
        if place or folder:
            # A folder that was made under 1.0.0 may be called Sent.
            return (Q(place=place) if place else Q()) | (Q(folder=folder) if folder else Q())
        raise Refused(_("There is no folder called “%(name)s”.") % {"name": text})
    if flag := _FLAGS.get(f"{operator}:{text.lower()}"):
        return flag
    known = {"given": f"{operator}:{text}", "known": ", ".join(_FLAGS)}
    raise Refused(_("Search does not know %(given)s. It knows %(known)s.") % known)
