from django.conf import settings
from django.db import models


class Backlog(models.Model):
    """The latest pass over all of a user's mail, which judges it again from the newest to the oldest."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    basis = models.JSONField(help_text="What verdicts rested on when it began. A change begins another.")
    feedback_through = models.PositiveBigIntegerField(help_text="The last feedback's id when it began.")
    cause_ids = models.JSONField(default=list, help_text="The actions whose labels began it.")
    action = models.ForeignKey(
        "Action", models.SET_NULL, null=True, related_name="+", help_text="All that it has moved."
    )
    next_id = models.BigIntegerField(null=True, help_text="Messages up to this id are left. Null at the end.")
    judged = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Backlog of user {self.owner_id}"

    @property
    def left(self) -> int:
        return 0 if self.next_id is None else max(self.total - self.judged, 1)
