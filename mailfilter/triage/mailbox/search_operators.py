"""What each operator of a search asks of a message. To add one, add a line to `OPERATORS`."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db.models import Expression, Q, TextField, Value
from django.db.models.functions import Coalesce, Lower, Replace
from django.db.models.lookups import Contains
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.search_terms import UNSPACED
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Category

from ..core.errors import Refused
from .folders import find_folder, find_place
from .snoozing import SNOOZED
from .waiting import waiting_for_answer


def _where(**fields: object) -> Callable[[User], Q]:
    return lambda _owner: Q(**fields)


STATES: dict[str, Callable[[User], Q]] = {
    "unread": _where(is_read=False),
    "read": _where(is_read=True),
    "starred": _where(is_starred=True),
    "snoozed": lambda _owner: SNOOZED,
    "waiting": waiting_for_answer,
}
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}


def _text_of(column: str) -> Expression:
    return Coalesce(column, Value(""), output_field=TextField())


def _holding(field: Expression, _owner: User, text: str) -> Q:
    if UNSPACED.search(text):
        # Such a name is written with a space and without.
        spaceless = Replace(field, Value(" "), output_field=TextField())
        return Q(Contains(spaceless, fold(text).replace(" ", "")))
    return Q(Contains(field, fold(text)))


def _on_list(owner: User, text: str) -> Q:
    """A list's ID is usually its address with a dot for the @."""
    dotted = Replace(Lower("list_id"), Value("@"), Value("."), output_field=TextField())
    return _holding(dotted, owner, text.strip("<>").replace("@", "."))


def _in_list(owner: User, text: str) -> Q:
    place, folder = find_place(text), find_folder(owner.pk, text)
    if place or folder:
        # A folder that was made under 1.0.0 may be called Sent.
        return (Q(place=place) if place else Q()) | (Q(folder=folder) if folder else Q())
    if text.lower() == "snoozed":
        return SNOOZED
    raise Refused(_("There is no folder called “%(name)s”.") % {"name": text})


def _one_of(operator: str, choices: dict[str, Callable[[User], Q]], owner: User, text: str) -> Q:
    if choice := choices.get(text.lower()):
        return choice(owner)
    known = {"given": f"{operator}:{text}", "known": ", ".join(f"{operator}:{one}" for one in choices)}
    raise Refused(_("Search does not know %(given)s. It knows %(known)s.") % known)


def _start_of(text: str) -> datetime:
    """Of a day in the reader's time zone. As in Gmail, it may also be seconds since 1970."""
    if re.fullmatch("[0-9]{9,10}", text):
        return datetime.fromtimestamp(int(text), UTC)
    for form in ("%Y/%m/%d", "%Y-%m-%d", "%m/%d/%Y", "%Y年%m月%d日"):
        with suppress(ValueError, OverflowError):
            return timezone.make_aware(datetime.strptime(text, form)).astimezone(UTC)
    raise Refused(_("“%(text)s” is not a date such as 2026/04/30.") % {"text": text})


def _ago(text: str) -> datetime:
    if match := re.fullmatch("([0-9]{1,5})([hdwmy])", text.lower()):
        with suppress(OverflowError):
            return timezone.now() - timedelta(days=int(match[1]) * _DAYS[match[2]])
    raise Refused(_("“%(text)s” is not an age such as 7d, 2m or 1y.") % {"text": text})


def _size(text: str) -> int:
    if match := re.fullmatch(r"([0-9]{1,10}(?:\.[0-9]+)?)([kmg]?)b?", text.lower()):
        return int(float(match[1]) * _BYTES[match[2]])
    raise Refused(_("“%(text)s” is not a size such as 500k or 10M.") % {"text": text})


OPERATORS: dict[str, Callable[[User, str], Q]] = {
    "from": partial(_holding, _text_of("search_entry__sender")),
    "to": partial(_holding, _text_of("search_entry__recipients")),
    "subject": partial(_holding, Coalesce("search_entry__subject", Lower("subject"))),
    "filename": partial(_holding, _text_of("file_names")),
    "list": _on_list,
    "in": _in_list,
    "is": partial(_one_of, "is", STATES),
    "has": partial(_one_of, "has", {"attachment": _where(has_attachments=True)}),
    "category": partial(_one_of, "category", {one: _where(category=one) for one in Category.values}),
    "before": lambda _owner, text: Q(received_at__lt=_start_of(text)),
    "after": lambda _owner, text: Q(received_at__gte=_start_of(text)),
    "older_than": lambda _owner, text: Q(received_at__lt=_ago(text)),
    "newer_than": lambda _owner, text: Q(received_at__gte=_ago(text)),
    "larger": lambda _owner, text: Q(size__gt=_size(text)),
    "smaller": lambda _owner, text: Q(size__lt=_size(text)),
}
