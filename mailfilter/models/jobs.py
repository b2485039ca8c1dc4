from django.conf import settings
from django.db import models
from django.utils import timezone


class Lease(models.Model):
    """Who has a long job in hand. The work itself is recorded with its subject, such as an import."""

    job = models.CharField(max_length=30)
    subject_id = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    called_at = models.DateTimeField(null=True, help_text="When it was put in the queue, while it is there.")
    holder = models.UUIDField(null=True)
    held_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    failed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "subject_id"], name="lease_once")]

    def __str__(self) -> str:
        return f"Lease of {self.job} {self.subject_id}"


class PendingBatch(models.Model):
    """A part of a large change that is still to be made. Each user's are run in the order of their ids."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    operation = models.CharField(max_length=30)
    items = models.JSONField(help_text="The ids or digests that it is for.")
    arguments = models.JSONField()
    action = models.ForeignKey("Action", models.CASCADE, null=True, related_name="pending_batches")

    def __str__(self) -> str:
        return f"Pending batch {self.pk}"


class PendingMove(models.Model):
    """A message whose label has changed, and which the site's Dovecot has yet to move."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    message = models.ForeignKey("Message", models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Pending move {self.pk}"
