"""Finding mail by words and operators."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from mailfilter.mail.search_syntax import Group, Part, parse_search
from mailfilter.mail.search_terms import Phrase, signless_terms_of, terms_of
from mailfilter.mail.spellings import spellings
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Message
from mailfilter.models.search import IS_OLD, with_phrases

from ..core.errors import Refused
from .search_operators import OPERATORS

LONGEST_QUERY = 300

_OF_ANY_SPELLING = ("", "subject", "filename")
# What other mail programs take for an operator. A reply's subject and a URL only look like one.
_LIKE_AN_OPERATOR = re.compile(rf"(?!(?i:re|fwd?|mailto|{'|'.join(OPERATORS)}):)[^\W\d][\w-]*:(?!//)|NOT$")
# One word, or several of which the last is too long to be taken for the t of at&t.
_UNFINISHED = re.compile(r"[^\W_]+|\w.*[^\W\d_]{3}|.*\*")


def search(owner: User, query: str) -> QuerySet[Message]:
    """The messages, in any list, that match every part. An unquoted word matches the words that begin so."""
    if len(query) > LONGEST_QUERY:
        raise Refused(_("A search can be %(limit)s characters long at most.") % {"limit": LONGEST_QUERY})
    return Message.objects.filter(_condition(owner, parse_search(query, OPERATORS)), owner=owner)


def search_notice(query: str) -> str:
    """A word on the parts that look like operators and are not, or nothing."""
    parts = parse_search(query[:LONGEST_QUERY], OPERATORS).parts()
    found = (_LIKE_AN_OPERATOR.match(one.text) for one in parts if not (one.operator or one.is_quoted))
    if not (unknown := dict.fromkeys(match[0] for match in found if match)):
        return ""
    return _("Search has no operator %(given)s and took it as text. It knows %(known)s") % {
        "given": ", ".join(f"“{one}”" for one in unknown),
        "known": " ".join(f"{one}:" for one in OPERATORS),
    }


def _condition(owner: User, member: Part | Group) -> Q:
    if isinstance(member, Part):
        found = _any(_of_part(owner, one) for one in _in_each_spelling(member))
    elif member.is_any:
        found = _any(_condition(owner, one) for one in member.members)
    else:
        # The words that must all be there are one look-up in the index.
        words = [one for one in member.members if isinstance(one, Part) and _is_plain_word(one)]
        rest = (_condition(owner, one) for one in member.members if one not in words)
        found = reduce(and_, rest, _with_words(words) if words else Q())
    return ~found if member.is_negated else found


def _any(conditions: Iterable[Q]) -> Q:
    return reduce(or_, conditions)


def _in_each_spelling(part: Part) -> list[Part]:
    if part.is_quoted or part.operator not in _OF_ANY_SPELLING:
        return [part]
    found = spellings(part.text)
    return [part] if found == [fold(part.text)] else [Part(part.operator, one) for one in found]


def _is_plain_word(part: Part) -> bool:
    is_word = not (part.operator or part.is_negated) and terms_of(part.text)
    return bool(is_word) and _in_each_spelling(part) == [part]


def _of_part(owner: User, part: Part) -> Q:
    if not fold(part.text).strip():
        # It would match everything, and a search can be the selection of a delete.
        raise Refused(_("There is nothing between the quotation marks or brackets."))
    if part.operator or not terms_of(part.text):
        return OPERATORS[part.operator or "subject"](owner, part.text)
    return _with_words([part])


def _with_words(parts: Sequence[Part]) -> Q:
    phrases, old_phrases, in_old_subject = [], [], Q()
    for part in parts:
        is_open = not part.is_quoted and bool(_UNFINISHED.fullmatch(part.text))
        phrases.append(Phrase.of(terms_of(part.text), is_open))
        if old_terms := signless_terms_of(part.text):
            old_phrases.append(Phrase.of(old_terms, is_open))
        else:
            in_old_subject &= ~IS_OLD | Q(subject__contains=part.text)
    return with_phrases(phrases, old_phrases) & in_old_subject
