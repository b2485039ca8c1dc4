"""The Date header, as RFC 5322 has it and as mailers really write it."""

import re
from datetime import UTC, datetime, timedelta, timezone

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY_FORMS = [
    re.compile(form, re.A)
    for form in (
        rf"\b(?P<day>\d\d?)[\s-]*{_MONTH}[\s,-]*(?P<year>\d{{2,4}})\b",
        rf"\b{_MONTH}\s*(?P<day>\d\d?)\b\D+(?P<year>\d{{2,4}})\b",
        r"\b(?P<year>\d{4})[-/.年]\s*(?P<month>\d\d?)[-/.月]\s*(?P<day>\d\d?)",
        r"\b(?P<day>\d\d?) +(?P<month>\d\d?)月? +(?P<year>\d{4})\b",
        r"\b(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{2,4})\b",
    )
]
_TIME = re.compile(
    r"(?<![\d.])(?P<hour>\d\d?)(?::|\.(?=\d\d\.\d\d\s))(?P<minute>\d\d?)(?:[:.](?P<second>\d\d?)(?:\.\d+)?)?"
    r"\s*(?P<half>[ap]m\b)?",
    re.A,
)
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?\b|^(\d\d)(\d\d)\b(?<!19\d\d)(?<!20\d\d)", re.A)
_ZONE_HOURS = {
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "hst": -10},
    **{"bst": 1, "cet": 1, "met": 1, "cest": 2, "mest": 2, "eet": 2, "eest": 3, "msk": 3},
    **{"hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
_LONGEST_DATE = 200


def parse_date(value: str) -> datetime | None:
    """The moment with its zone (UTC where that is unknown), or None if the value names no real day."""
    value = value[:_LONGEST_DATE].lower()
    time = _TIME.search(value)
    before, after = (value[: time.start()], value[time.end() :]) if time else (value, "")
    day = next(filter(None, (form.search(f"{before} {after}") for form in _DAY_FORMS)), None)
    if not day:
        return None
    year = int(day["year"])
    if year < 1000:  # RFC 5322 section 4.3
        year += 2000 if year < 50 else 1900
    month = int(day["month"]) if day["month"].isdigit() else _MONTHS.index(day["month"]) + 1
    hour, minute, second = map(int, time.groups("0")[:3]) if time else (0, 0, 0)
    if time and time["half"]:
        hour = hour % 12 + (12 if time["half"] == "pm" else 0)
    try:
        moment = datetime(year, month, int(day["day"]), hour, minute, min(second, 59), tzinfo=_zone(after))
    except ValueError:
        return None
    # The last year is left out so that a date can be shown in any zone.
    return moment if 1900 <= year < 9999 else None


def _zone(text: str) -> timezone:
    if offset := _OFFSET.search(text):
        span = timedelta(hours=int(offset[2] or offset[4]), minutes=int(offset[3] or offset[5] or 0))
        return timezone(-span if offset[1] == "-" else span) if not span.days else UTC
    hours = next((_ZONE_HOURS[name] for name in re.findall("[a-z]+", text) if name in _ZONE_HOURS), 0)
    return timezone(timedelta(hours=hours))
