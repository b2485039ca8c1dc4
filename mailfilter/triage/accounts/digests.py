"""The daily or weekly mail of what went to Spam and Unsure, and the links in it."""

import re
import smtplib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core import mail, signing
from django.db.models import Exists, F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from mailfilter.models import DigestPeriod, Door, Label, Message, Place, Profile, SiteEvent

from ..core import jobs
from ..mailbox import correcting
from ..mailbox.ordering import MOST_DOUBTFUL_FIRST
from .site_mail import address_of, can_send, link_to, mail_to

PERIODS: dict[str, timedelta] = {
    DigestPeriod.DAILY: timedelta(days=1),
    DigestPeriod.WEEKLY: timedelta(weeks=1),
}
MOST_LISTED = 100
LINK_LIFETIME = timedelta(days=14)
PAUSE = timedelta(minutes=15)
"""After a failure. A silent server costs the worker a whole timeout, so then all digests wait."""
GIVEN_UP_FOR = timedelta(days=1)
"""After `jobs.ATTEMPTS` failures in a row. The next digest lists the same mail too."""
_LONGEST_QUOTE = 120
_LINK = re.compile(r":(?=//)|\bwww(?=\.)", re.IGNORECASE)


def rescue_link(message: Message) -> str:
    return link_to("digest-rescue", _signer().sign(f"{message.pk}-{message.digest[:8]}"))


def message_behind(key: str) -> Message | None:
    """None if the link is forged or has expired, or its message or user is gone."""
    try:
        message_id, _dash, digest = _signer().unsign(key, max_age=LINK_LIFETIME).partition("-")
    except signing.BadSignature:
        return None
    return Message.objects.filter(pk=message_id, digest__startswith=digest, owner__is_active=True).first()


def rescue(message: Message) -> None:
    correcting.label(message.owner, [message.pk], Label.HAM, Door.DIGEST)


def _due() -> QuerySet[Profile]:
    due = Q(pk=None)
    for name, period in PERIODS.items():
        due |= Q(digest=name) & ~Q(digest_through__gt=timezone.now() - period)
    failed = SiteEvent.objects.filter(name=SiteEvent.Name.SMTP_FAILED, happened_at__gt=timezone.now() - PAUSE)
    due &= ~Q(digest_failures__gte=jobs.ATTEMPTS, digest_failed_at__gt=timezone.now() - GIVEN_UP_FOR)
    return Profile.objects.filter(due if can_send() else Q(pk=None), ~Exists(failed), user__is_active=True)


def given_up() -> QuerySet[Profile]:
    """Those whose last digest could not be sent."""
    failing = Profile.objects.filter(digest_failures__gte=jobs.ATTEMPTS, user__is_active=True)
    return failing.exclude(digest=DigestPeriod.NEVER)


def _trying(user_id: int) -> jobs.Steps:
    profile = Profile.objects.filter(pk=user_id)
    try:
        yield from _sending(user_id)
    except Exception as error:
        failures = jobs.ATTEMPTS if _is_refused_for_good(error) else F("digest_failures") + 1
        profile.update(digest_failures=failures, digest_failed_at=timezone.now())
        raise
    profile.update(digest_failures=0, digest_failed_at=None)


def _sending(user_id: int) -> jobs.Steps:
    profile, now = Profile.objects.select_related("user").get(pk=user_id), timezone.now()
    since = profile.digest_through or now - PERIODS[profile.digest]
    held = _held_back(profile.user, since, now)
    listed = list(MOST_DOUBTFUL_FIRST.following(held)[:MOST_LISTED])
    unsent = Profile.objects.filter(pk=user_id, digest_through=profile.digest_through)
    if not listed or not address_of(profile.user):
        unsent.update(digest_through=now)
        return
    with translation.override(profile.language):
        digest = mail_to(profile.user, *_compose(listed, held.count()))
    with _pausing_all_on_failure(), mail.get_connection() as server:
        try:
            server.send_messages([digest])
        except smtplib.SMTPDataError as refusal:
            # Listing the same subjects again would have every later digest refused too.
            if _is_refused_for_good(refusal):
                unsent.update(digest_through=now)
            raise
        # Noted only now: a digest that comes twice is better than good mail that is never reported.
        unsent.update(digest_through=now)
    yield


DIGEST = jobs.Job("send_digest", _due, _trying, owner_field="user_id", rest=PAUSE)


@contextmanager
def _pausing_all_on_failure() -> Iterator[None]:
    try:
        yield
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError):
        # These concern one user's mail.
        raise
    except OSError:
        SiteEvent.objects.update_or_create(
            name=SiteEvent.Name.SMTP_FAILED, defaults={"happened_at": timezone.now()}
        )
        raise


def _held_back(owner: User, since: datetime, until: datetime) -> QuerySet[Message]:
    return owner.messages.filter(
        place__in=[Place.SPAM, Place.UNSURE],
        label="",
        mail_import=None,
        moved_at__gt=since,
        moved_at__lte=until,
    )


def _is_refused_for_good(error: Exception) -> bool:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _text in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500


def _compose(listed: Sequence[Message], total: int) -> tuple[str, str]:
    subject = ngettext(
        "%(count)s message went to Spam or Unsure", "%(count)s messages went to Spam or Unsure", total
    )
    paragraphs = [
        _("The most doubtful come first. If one is not spam, open its link within %(days)s days.")
        % {"days": LINK_LIFETIME.days}
    ]
    for message in listed:
        link = rescue_link(message)
        sender = _quoted(f"{_quoted(message.from_name)[:60]} <{message.from_address}>")
        title = _quoted(message.subject) or _("(no subject)")
        details = _("From: %(sender)s") % {"sender": sender}, _("Not spam: %(link)s") % {"link": link}
        paragraphs.append("\n  ".join([f"[{message.get_place_display()}] {title}", *details]))
    if total > len(listed):
        paragraphs.append(
            _("The other %(count)s are in your lists: %(link)s")
            % {"count": total - len(listed), "link": link_to("home")}
        )
    paragraphs.append(_("Change how often you get this: %(link)s") % {"link": link_to("settings")})
    return subject % {"count": total}, "\n\n".join(paragraphs) + "\n"


def _quoted(text: str) -> str:
    """On one line, and with no address that a mail program would turn into a link."""
    plain = "".join(filter(str.isprintable, " ".join(text[: 4 * _LONGEST_QUOTE].split())))
    return _LINK.sub(r"\g<0> ", plain)[:_LONGEST_QUOTE]


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="digest-rescue", sep=".")
