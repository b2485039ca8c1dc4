"""Mail from the site to its users, through the SMTP server that the admin has named."""

from email.utils import make_msgid, parseaddr

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from mailfilter.models import Address, Profile

from ..classifier.own_mail import SEAL_FIELD, seal
from ..core.errors import Refused
from .staffing import PasswordKey, link_days


def can_send() -> bool:
    return bool(settings.SMTP_URL)


def address_of(user: User) -> str:
    """Only staff can set it, so the site never writes to a stranger. It is never a shared address."""
    shared = Address.objects.filter(address=OuterRef("address")).exclude(owner=user)
    return (
        user.addresses.filter(~Exists(shared)).order_by("pk").values_list("address", flat=True).first()
        or user.email
    )


def link_to(route: str, *arguments: str) -> str:
    return f"{settings.SITE_URL}{reverse(route, args=arguments)}"


def mail_to(user: User, subject: str, text: str) -> EmailMessage:
    """In plain text, so that nothing quoted in it is ever markup."""
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {
        "Auto-Submitted": "auto-generated",
        "Message-ID": make_msgid(domain=domain),
        SEAL_FIELD: seal(subject, text),
    }
    return EmailMessage(subject, text, to=[address_of(user)], headers=headers)


def send_password_link(user: User, key: PasswordKey, *, is_invitation: bool = False) -> None:
    """Raises `Refused` if it cannot be sent. The link stays good."""
    if not can_send() or not address_of(user):
        raise Refused(_("Sending needs an SMTP server, and an address for the user."))
    values = {"name": user.username, "link": settings.SITE_URL + key.path, "days": link_days()}
    with translation.override(language_of(user)):
        subject = _("Your mailfilter account") if is_invitation else _("Choose a new mailfilter password")
        text = _(
            "Your user name is %(name)s. Choose your password within %(days)s days, at this link:"
            "\n\n%(link)s\n"
        )
        message = mail_to(user, subject, text % values)
    try:
        message.send()
    except OSError as error:
        raise Refused(
            _("The SMTP server did not take the mail (%(cause)s).") % {"cause": type(error).__name__}
        ) from error


def language_of(user: User) -> str:
    """Someone who has never signed in gets that of the staff member who writes to them."""
    if user.last_login is None:
        return translation.get_language() or settings.LANGUAGE_CODE
    return Profile.objects.values_list("language", flat=True).get(pk=user.pk)
