from django.db import models
from django.utils import timezone

from .choices import Door, Verdict


class Feedback(models.Model):
    """The log of what a user said about a message. Only `learned_at` is filled in afterwards."""

    classifier = models.ForeignKey("Classifier", models.CASCADE, related_name="feedback", db_index=False)
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="feedback")
    digest = models.CharField(max_length=64)
    label = models.CharField(max_length=20, blank=True, help_text="Empty where a label was withdrawn.")
    verdict = models.CharField(
        max_length=10, choices=Verdict, blank=True, help_text="What the filter had said."
    )
    door = models.CharField(max_length=10, choices=Door)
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
