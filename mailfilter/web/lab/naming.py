"""What the lab calls its models and measurements, and how it writes their figures."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from mailfilter.evaluation import DEFAULT_MODEL, Rate

from ..plots import theme

MODELS = {
    DEFAULT_MODEL: (_("Default model"), theme.ACCENT),
    "multinomial-textbook": (_("Textbook multinomial"), theme.HAM),
    "bernoulli": (_("Bernoulli"), theme.SPAM),
    "gaussian": (_("Gaussian"), theme.UNSURE),
}

MEASUREMENTS = {
    "size": _("Message size"),
    "links": _("Number of links"),
    "recipients": _("Number of recipients"),
    "attachments": _("Number of attachments"),
    "header_fields": _("Header fields"),
    "subject_length": _("Subject length"),
    "line_length": _("Line length"),
    "exclamation_marks": _("Exclamation marks"),
    "currency_signs": _("Currency signs"),
    "capitals_share": _("Capitals in the text"),
    "subject_capitals_share": _("Capitals in the subject"),
    "digits_share": _("Share of digits"),
    "html_share": _("Share of HTML"),
    "quoted_share": _("Quoted lines"),
}


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def rate_text(rate: Rate) -> str:
    figures = {"percent": percent(rate.percent), "count": f"{rate.count:,}", "total": f"{rate.total:,}"}
    return gettext("%(percent)s (%(count)s of %(total)s)") % figures
