from django.conf import settings
from django.db import models

from .messages import SENDER_KEY_LENGTH


class Unsubscription(models.Model):
    """A sender's server accepted a one-click request. It outlives the message that offered it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    sender_key = models.CharField(max_length=SENDER_KEY_LENGTH)
    list_key = models.CharField(max_length=SENDER_KEY_LENGTH)
    accepted_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "sender_key", "list_key"], name="unsubscription_once")
        ]

    def __str__(self) -> str:
        return f"Unsubscription {self.pk}"
