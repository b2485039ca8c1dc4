"""Where a message came from, and by what other identity it is known."""

from django.conf import settings
from django.db import models

from .choices import Direction, Door, Label


class Source(models.Model):
    """An import, or else a door, that brought a message. It lasts as long as the message or its lesson."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    door = models.CharField(max_length=10, choices=Door)
    mail_import = models.ForeignKey("MailImport", models.CASCADE, null=True, related_name="sources")
    label = models.CharField(max_length=10, choices=Label, blank=True, help_text="That it came with.")
    folder_label = models.CharField(max_length=20, blank=True, default="", db_default="")
    direction = models.CharField(max_length=10, choices=Direction, blank=True, default="", db_default="")
    is_deleted = models.BooleanField(db_default=False, help_text="The copy that it brought has been deleted.")
    was_passed_on = models.BooleanField(db_default=False, help_text="The next server has the message too.")

    class Meta:
        indexes = [models.Index(fields=["owner", "digest"], name="source_by_digest")]

    def __str__(self) -> str:
        return f"Source {self.pk}"


class DigestAlias(models.Model):
    """Leads to Takeout mail that 1.0.0 stored, whose digest cannot be worked out from another copy."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    stored_digest = models.CharField(max_length=64)

    class Meta:
        verbose_name_plural = "digest aliases"
        indexes = [models.Index(fields=["owner", "digest"], name="alias_by_digest")]

    def __str__(self) -> str:
        return f"Digest alias {self.pk}"
