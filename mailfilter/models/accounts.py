"""What belongs to a user beside their mail."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from mailfilter import policy

from .classifiers import Classifier, ClassifierKind

_DAYS = [MinValueValidator(1), MaxValueValidator(3650)]


class DigestPeriod(models.TextChoices):
    NEVER = "never", _("Never")
    DAILY = "daily", _("Daily")
    WEEKLY = "weekly", _("Weekly")


class Profile(models.Model):
    """A user's settings. Its row is also the lock that puts all changes to their mail in one order."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    last_change = models.BigIntegerField(default=0, editable=False)
    spam_threshold = models.FloatField(
        default=policy.SPAM_THRESHOLD,
        validators=[MinValueValidator(0), MaxValueValidator(20)],
        help_text="The log-odds above which the verdict is spam.",
    )
    files_when_sure = models.BooleanField(default=False, help_text="Put new mail in a folder, if sure of it.")
    keep_spam_days = models.PositiveSmallIntegerField(
        null=True, blank=True, default=30, validators=_DAYS, help_text="Null keeps it for ever."
    )
    keep_trash_days = models.PositiveSmallIntegerField(
        null=True, blank=True, default=30, validators=_DAYS, help_text="Null keeps it for ever."
    )
    uses_starter = models.BooleanField(
        default=True, help_text="The counts that come with mailfilter help to judge your mail."
    )
    shows_tabs = models.BooleanField(default=True, help_text="The Inbox has a tab for each category.")
    shares_learning = models.BooleanField(
        default=True, help_text="Your lessons go into the shared model, while the site has one."
    )
    is_left_out = models.BooleanField(
        default=False, editable=False, help_text="Of the shared model, by staff."
    )
    is_contrary = models.BooleanField(
        default=False,
        editable=False,
        help_text="Their labels contradict the starter, so they are not shared.",
    )
    needs_second_factor = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Staff require one of this user."
    )
    knows_of_sharing = models.BooleanField(default=False, editable=False, help_text="They have been told.")
    digest = models.CharField(
        max_length=10,
        choices=DigestPeriod,
        default=DigestPeriod.NEVER,
        help_text="A mail of what went to Spam and Unsure.",
    )
    language = models.CharField(
        max_length=10,
        choices=[("en", "English"), ("ja", "日本語")],
        default="en",
        help_text="Of mail from the site.",
    )
    digest_through = models.DateTimeField(
        null=True, editable=False, help_text="The last one covered up to here."
    )
    digest_failures = models.PositiveIntegerField(
        default=0, db_default=0, editable=False, help_text="In a row."
    )
    digest_failed_at = models.DateTimeField(null=True, editable=False)
    stored_bytes = models.BigIntegerField(default=0, editable=False, help_text="The size of all their mail.")
    quota_bytes = models.PositiveBigIntegerField(null=True, blank=True, help_text="Null is no limit.")
    deletion_began_at = models.DateTimeField(null=True, editable=False)
    has_old_digests = models.BooleanField(
        default=False, editable=False, help_text="Some of their mail was stored by 1.0.0."
    )
    last_pruned = models.JSONField(
        default=list,
        editable=False,
        help_text="The change number and message id of the last pruned tombstone.",
    )
    connection_tries = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
    connection_tries_period = models.IntegerField(default=0, db_default=0, editable=False)
    requests = models.IntegerField(
        default=0, db_default=0, editable=False, help_text="To the API, in one minute."
    )
    requests_minute = models.IntegerField(default=0, db_default=0, editable=False, help_text="Since 1970.")
    ignored_tokens = models.JSONField(default=list, editable=False)

    def __str__(self) -> str:
        return f"Profile of user {self.user_id}"


class Address(models.Model):
    """An address or alias, in lower case, by which a mail server names a user. Several may share one."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="addresses")
    address = models.EmailField(max_length=254)

    class Meta:
        verbose_name_plural = "addresses"
        constraints = [models.UniqueConstraint(fields=["address", "owner"], name="address_once_for_a_user")]

    def __str__(self) -> str:
        return self.address


class TokenScope(models.TextChoices):
    """From the narrowest. A token is issued with one of them, and all before it."""

    CLASSIFY = "classify", _("Classify only")
    READ = "read", _("Read only")
    WRITE = "write", _("Full access")


def every_scope() -> list[str]:
    return list(TokenScope.values)


class ApiToken(models.Model):
    """Only the secret's hash is kept, and enough of its start to tell tokens apart."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    scopes = models.JSONField(default=every_scope)
    expires_at = models.DateTimeField(null=True, help_text="Null is never.")

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @property
    def widest_scope(self) -> TokenScope:
        return TokenScope(self.scopes[-1])

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def furnish_new_user(instance: User, created: bool, raw: bool, **kwargs: Any) -> None:
    if created and not raw:
        Profile.objects.create(user=instance)
        Classifier.objects.bulk_create(Classifier(owner=instance, kind=kind) for kind in ClassifierKind)
