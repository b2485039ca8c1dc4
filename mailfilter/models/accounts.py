"""What belongs to a user beside their mail."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver

from mailfilter import policy

from .classifiers import Classifier, ClassifierKind


class Profile(models.Model):
    """A user's settings. Its row is also the lock that puts all changes to their mail in one order."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    last_change = models.BigIntegerField(default=0, editable=False)
    spam_threshold = models.FloatField(default=policy.SPAM_THRESHOLD, help_text="In log-odds.")
    ignored_tokens = models.JSONField(default=list, editable=False)

    def __str__(self) -> str:
        return f"Profile of user {self.user_id}"


class Address(models.Model):
    """An address or alias, in lower case, by which a mail server names a user."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="addresses")
    address = models.CharField(max_length=254, unique=True)

    class Meta:
        verbose_name_plural = "addresses"

    def __str__(self) -> str:
        return self.address


class ApiToken(models.Model):
    """Only the secret's hash is kept, and enough of its start to tell tokens apart."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def furnish_new_user(instance: User, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        Profile.objects.create(user=instance)
        Classifier.objects.bulk_create(Classifier(owner=instance, kind=kind) for kind in ClassifierKind)
