"""Template tags and filters, loaded with `{% load web %}`."""

from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import User
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from mailfilter.triage.accounts.sharing_choice import participation_of
from mailfilter.triage.classifier.breakdown.naming import show_token
from mailfilter.triage.classifier.sentences import sentence_of, title_of
from mailfilter.triage.classifier.status import model_status

from .announcements import outcome_of_undo, summary, take_announcement
from .navigation import folder_entries, place_entries, stamp_of
from .snooze_times import day_and_time
from .staff_notices import model_reset_notice

register = template.Library()
register.filter("action_summary", summary)
register.filter(model_reset_notice)
register.filter(day_and_time)


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"></use></svg>', sprite, name)


@register.simple_tag
def poll(url: str) -> str:
    """Attributes by which an element asks `url` for its replacement until there is one."""
    return format_html(
        'hx-get="{}" hx-trigger="load delay:200ms, every 700ms" hx-target="this" hx-select="unset"', url
    )


@register.inclusion_tag("parts/places.html", takes_context=True)
def places(context: template.RequestContext) -> dict[str, Any]:
    """A page marks its own entry by naming it in `section`."""
    user = context["user"]
    return {
        "section": context.get("section") or "",
        "stamp": context.get("stamp") or stamp_of(model_status(user)),
        "places": place_entries(user),
        "folders": folder_entries(user),
    }


@register.inclusion_tag("parts/announcement.html", takes_context=True)
def announcement(context: template.RequestContext) -> dict[str, Any]:
    return {"announcement": take_announcement(context.request), "request": context.request}


@register.inclusion_tag("parts/sharing_notice.html", takes_context=True)
def sharing_notice(context: template.RequestContext) -> dict[str, Any]:
    request = context.request
    # The page that it leads to says all this, and more.
    is_due = request.path != reverse("sharing") and participation_of(context["user"]).needs_telling
    return {"is_due": is_due, "here": request.get_full_path() if request.method == "GET" else ""}


@register.filter
def awaits_password(user: User) -> bool:
    """Those who have come in by the provider or the directory need none."""
    has_other_way = user.last_login and (settings.OIDC_PROVIDER or settings.LDAP_DIRECTORY)
    return not (user.has_usable_password() or has_other_way)


@register.filter
def browser_name(user_agent: str) -> str:
    """Such as "Firefox, Windows". Each list is in the order that sees through one posing as another."""
    browsers = {
        "Edg": "Edge",
        "Firefox": "Firefox",
        "FxiOS": "Firefox",
        "Chrome": "Chrome",
        "CriOS": "Chrome",
        "Safari": "Safari",
    }
    systems = {name: name for name in ("Android", "iPhone", "iPad", "Windows", "Mac", "Linux")}
    found = [
        next((name for mark, name in names.items() if mark in user_agent), "")
        for names in (browsers, systems)
    ]
    return ", ".join(filter(None, found)) or user_agent[:40]


@register.filter(expects_localtime=True)
def short_time(moment: datetime) -> str:
    """The time for today, the day for this year, and the whole date before that."""
    today = timezone.localdate()
    if moment.date() == today:
        return date_format(moment, "H:i")
    # Translators: Django date formats, for this year and for earlier ones.
    return date_format(moment, _("M j") if moment.year == today.year else _("M j, Y"))


@register.filter
def signed(number: float, places: int = 2) -> str:
    digits = f"{abs(number):.{places}f}"
    return digits if float(digits) == 0 else ("+" if number > 0 else "−") + digits


@register.filter
def percent(probability: float) -> str:
    """Never 0% or 100%: the filter is not certain."""
    if probability < 0.001:
        return "<0.1%"
    return ">99.9%" if probability > 0.999 else f"{probability:.1%}"


@register.filter
def shown_word(token: str) -> str:
    return show_token(token).word


register.filter(outcome_of_undo)


register.filter("check_title", title_of)
register.filter("check_sentence", sentence_of)
