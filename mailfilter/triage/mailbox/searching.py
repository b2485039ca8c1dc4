"""Finding mail by words, with `from:`, `in:`, `is:` and `has:`."""

import re
import unicodedata

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from mailfilter.mail.search_terms import terms_of
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Message
from mailfilter.models.search import ids_with_terms

from ..core.errors import Refused
from .folders import find_folder, find_place

LONGEST_QUERY = 300

_PART = re.compile(r'(?:(from|in|is|has):\s*)?(?:["“「]([^"”」]*)["”」]?|(\S+))', re.IGNORECASE)
_FLAGS = {
    "is:unread": Q(is_read=False),
    "is:read": Q(is_read=True),
    "has:attachment": Q(has_attachments=True),
}


def search(owner: User, query: str) -> QuerySet[Message]:
    """The messages, in any list, that match every part. A word matches where a word begins with it."""
    if len(query) > LONGEST_QUERY:
        raise Refused(_("A search can be %(limit)s characters long at most.") % {"limit": LONGEST_QUERY})
    messages = Message.objects.filter(owner=owner)
    prefixes: list[str] = []
    for operator, quoted, bare in _PART.findall(unicodedata.normalize("NFKC", query).replace("\0", "\ufffd")):
        text = quoted or bare
        if not text.strip():
            # It would match everything, and a search can be the selection of a delete.
            raise Refused(_("There is nothing between the quotation marks."))
        if operator:
            messages = messages.filter(_condition(owner, operator.lower(), text))
        elif phrase := terms_of(text):
            terms = phrase.split()
            # A lone last character is implied by the pair before it, and would match very many terms.
            prefixes += terms[:-1] if len(terms) > 1 and terms[-2][1:] == terms[-1] else terms
            if len(terms) > 2 or (len(terms) == 2 and terms[0][1:] != terms[1]):
                # The index knows that the terms are there, but not that they stand together.
                messages = messages.filter(search_entry__terms__contains=phrase)
        else:
            messages = messages.filter(subject__contains=text)
    return messages.filter(pk__in=ids_with_terms(list(dict.fromkeys(prefixes)))) if prefixes else messages


def _condition(owner: User, operator: str, text: str) -> Q:
    if operator == "from":
        return Q(search_entry__sender__contains=fold(text))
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
