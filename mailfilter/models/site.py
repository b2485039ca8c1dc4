from django.db import models
from django.utils import timezone


class SiteEvent(models.Model):
    """When something last happened to the site as a whole."""

    class Name(models.TextChoices):
        CLAIMED = "claimed"
        SWEPT = "swept"
        SMTP_FAILED = "smtp_failed"

    name = models.CharField(max_length=20, choices=Name, primary_key=True)
    happened_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
