"""The times that the snooze menu offers, in the reader's time zone."""

from datetime import datetime, time, timedelta

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter.triage.core.errors import Refused

MORNING, EVENING = time(8), time(18)
_SATURDAY = 5


def snooze_times() -> dict[str, tuple[str, datetime]]:
    """Each one's name and time, by its key."""
    now = timezone.localtime()

    def on(days: int, hour: time) -> datetime:
        return datetime.combine(now.date() + timedelta(days=days), hour, now.tzinfo)

    times = {
        "evening": (_("This evening"), on(0, EVENING)),
        "tomorrow": (_("Tomorrow"), on(1, MORNING)),
        "weekend": (_("This weekend"), on(_SATURDAY - now.weekday(), MORNING)),
        "week": (_("Next week"), on(7 - now.weekday(), MORNING)),
    }
    return {key: (name, moment) for key, (name, moment) in times.items() if moment > now}


def chosen_time(key: str, typed: str) -> datetime:
    """The offered time of this key, or else the one that was typed."""
    if offered := snooze_times().get(key):
        return offered[1]
    try:
        moment: datetime = forms.DateTimeField().clean(typed)
    except ValidationError:
        raise Refused(_("Choose a time in the next five years.")) from None
    return moment


def day_and_time(moment: datetime) -> str:
    is_this_year = (moment := timezone.localtime(moment)).year == timezone.localdate().year
    # Translators: Django date formats, for this year and for later ones.
    return date_format(moment, _("D, M j, H:i") if is_this_year else _("D, M j, Y, H:i"))
