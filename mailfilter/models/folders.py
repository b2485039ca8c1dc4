from django.conf import settings
from django.db import models


class Folder(models.Model):
    """One of a user's own folders. Its id, as text, is its class in the folder classifier."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="folders")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="folder_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return str(self.pk)
