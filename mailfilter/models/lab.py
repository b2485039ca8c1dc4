from django.conf import settings
from django.db import models
from django.utils import timezone


class LabStatus(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class LabRun(models.Model):
    """A user's latest comparison of the models on their own labelled mail."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="lab_run")
    status = models.CharField(max_length=10, choices=LabStatus, default=LabStatus.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    percent_done = models.PositiveSmallIntegerField(default=0)
    results = models.JSONField(default=dict)
    requested_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Lab run {self.pk}"
