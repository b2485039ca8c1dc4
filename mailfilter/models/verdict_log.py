from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from .choices import Door, Place, Verdict


class Outcome(models.TextChoices):
    """What was done with a message that a door judged."""

    STORED = "stored", _("Stored")
    KNOWN = "known", _("Already here")
    ANSWERED = "answered", _("Verdict given to the client")
    FORWARDED = "forwarded", _("Passed on")
    DEFERRED = "deferred", _("Deferred")
    REFUSED = "refused", _("Refused")


class LoggedVerdict(models.Model):
    """What staff see of a delivery. It holds no subject, and no word of the message."""

    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    door = models.CharField(max_length=10, choices=Door)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    recipient = models.TextField(help_text="In lower case, like the sender.")
    sender = models.TextField(help_text="The envelope's.")
    from_address = models.TextField(default="", db_default="", help_text="The one that users see.")
    message_id = models.TextField(db_index=True)
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True, help_text="Empty if unjudged.")
    log_odds = models.FloatField(null=True)
    points = models.FloatField(null=True, help_text="Null if unjudged, or logged before 1.2.0.")
    checks = models.JSONField(default=list, help_text="Their names alone.")
    rule = models.JSONField(
        null=True, help_text="The `effect`, `scope`, `value` and `is_site` of one that decided."
    )
    outcome = models.CharField(max_length=10, choices=Outcome)
    is_over_quota = models.BooleanField(default=False, db_default=False)
    place = models.CharField(max_length=10, choices=Place, blank=True, help_text="Where it was stored.")

    def __str__(self) -> str:
        return f"Logged verdict {self.pk}"
