from django.db import models
from django.utils import timezone

from .choices import Door, Verdict


class FeedbackKind(models.TextChoices):
    CORRECTION = "correction"
    IMPORT = "import"
    FIRST_SYNC = "first_sync"
    CONFIRMATION = "confirmation"
    UNDO = "undo"
    ANSWER = "answer"


BROUGHT_KINDS = (FeedbackKind.IMPORT, FeedbackKind.FIRST_SYNC)
"""Labels that came with the mail."""
OWN_KINDS = (FeedbackKind.CORRECTION, FeedbackKind.CONFIRMATION)
"""Labels that the user gave here, which outrank those."""


class Feedback(models.Model):
    """The log of what a user said about a message."""

    classifier = models.ForeignKey("Classifier", models.CASCADE, related_name="feedback", db_index=False)
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="feedback")
    digest = models.CharField(max_length=64)
    label = models.CharField(max_length=20, blank=True, help_text="Empty where a label was withdrawn.")
    verdict = models.CharField(
        max_length=10, choices=Verdict, blank=True, help_text="What the filter had said."
    )
    door = models.CharField(max_length=10, choices=Door)
    kind = models.CharField(max_length=12, choices=FeedbackKind, default=FeedbackKind.CORRECTION)
    step = models.ForeignKey(
        "Step",
        models.SET_NULL,
        null=True,
        related_name="feedback",
        help_text="That gave it, or that it undoes.",
    )
    is_undone = models.BooleanField(default=False)
    mail_import = models.ForeignKey(
        "MailImport", models.SET_NULL, null=True, related_name="+", help_text="That brought the message."
    )
    tokens = models.TextField(blank=True, help_text="Of a message that was deleted before this was learned.")
    tokeniser_version = models.PositiveSmallIntegerField(null=True, help_text="Of those tokens.")
    facts = models.TextField(default="", db_default="", help_text="Of that message's sender.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    learned_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "feedback"
        indexes = [
            models.Index(
                fields=["classifier", "id"], condition=models.Q(learned_at=None), name="feedback_pending"
            ),
            models.Index(fields=["classifier", "digest"], name="feedback_by_digest"),
        ]

    def __str__(self) -> str:
        return f"Feedback {self.pk}"
