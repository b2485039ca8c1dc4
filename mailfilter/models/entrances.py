from django.conf import settings
from django.db import models


class Entrance(models.Model):
    """A door or a mail account by which one user's mail comes, and the servers that checked it lately."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=30, help_text="The door, or `imap:` and the account's id.")
    recent = models.TextField(help_text="A word for each message, oldest first. See `senders.trust`.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_entrance_of_a_name")]

    def __str__(self) -> str:
        return f"Entrance {self.pk}"
