"""What each large provider asks for in place of the usual password."""

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from mailfilter.imap.presets import Preset

_HINTS = {
    "google": _("Gmail needs an app password. Make one in your Google account, under 2-Step Verification."),
    "microsoft": _("Microsoft takes no passwords. Ask your admin to set up Sign in with Microsoft."),
    "icloud": _(
        "iCloud needs an app-specific password. Make one in your Apple Account, under Sign-In and Security."
    ),
    "yahoo": _("Yahoo needs an app password. Make one under Account Security."),
    "yahoo_japan": _(
        "Allow IMAP in Yahoo! JAPAN Mail’s settings first. If your address is refused, try your ID alone."
    ),
    "fastmail": _("Fastmail needs an app password with IMAP access. Make one under Privacy & Security."),
}


def hint_on(preset: Preset) -> str:
    if provider := settings.OAUTH_PROVIDERS.get(preset.key):
        return _("Use “Sign in with %(name)s” above, which needs no password here.") % {"name": provider.name}
    return str(_HINTS[preset.key])
