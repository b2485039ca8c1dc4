"""What an IMAP server would not give, and when to ask for it again."""

from django.db import models
from django.utils import timezone


class Unfetched(models.Model):
    since = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)
    is_confirmed = models.BooleanField(default=False, help_text="The fault is its own, so the user is told.")
    retry_at = models.DateTimeField(default=timezone.now)
    revision = models.PositiveIntegerField(default=0, help_text="The account's, when it last failed.")

    class Meta:
        abstract = True


class UnfetchedFolder(Unfetched):
    account = models.ForeignKey("MailAccount", models.CASCADE, related_name="unfetched_folders")
    remote_folder = models.OneToOneField(
        "RemoteFolder",
        models.CASCADE,
        null=True,
        related_name="unfetched",
        help_text="Null for All Mail, which is searched but not watched.",
    )

    def __str__(self) -> str:
        return f"Unfetched folder {self.pk}"


class UnfetchedMessage(Unfetched):
    remote_folder = models.ForeignKey(
        "RemoteFolder", models.CASCADE, related_name="unfetched_messages", db_index=False
    )
    uid = models.PositiveBigIntegerField()
    size = models.PositiveBigIntegerField(null=True, help_text="Null if the server would not say.")
    delivered_at = models.DateTimeField(null=True)
    is_learning = models.BooleanField(default=False, help_text="It was there before we watched its folder.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["remote_folder", "uid"], name="unfetched_message_once")
        ]

    def __str__(self) -> str:
        return f"Unfetched message {self.pk}"
