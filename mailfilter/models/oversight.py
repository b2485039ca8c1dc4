"""What the dashboard shows. Nothing here names a subject, a correspondent or a word of anyone's mail."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from .choices import Verdict
from .rules import RuleScope

SCORE_RANGE = 12
"""Scores are tallied by whole log-odds, from minus this up to this. Those beyond join the last."""


class Tally(models.Model):
    """How many messages got one verdict and score on arrival. It outlives them, as old spam is deleted."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="tallies", db_index=False
    )
    mail_import = models.ForeignKey("MailImport", models.CASCADE, null=True, related_name="tallies")
    day = models.DateField(db_index=True, help_text="In UTC.")
    verdict = models.CharField(max_length=10, choices=Verdict)
    score = models.SmallIntegerField(help_text="The log-odds, rounded down.")
    count = models.PositiveIntegerField(default=0)
    for_newcomers = models.PositiveIntegerField(
        default=0, help_text="Those that the shared model called spam before the user had taught anything."
    )

    class Meta:
        verbose_name_plural = "tallies"
        indexes = [models.Index(fields=["owner", "day"], name="tally_by_owner")]

    def __str__(self) -> str:
        return f"Tally {self.pk}"


class Role(models.TextChoices):
    USER = "user", _("User")
    STAFF = "staff", _("Staff")
    SUPERUSER = "superuser", _("Superuser")

    @classmethod
    def of(cls, user: User) -> "Role":
        return cls.SUPERUSER if user.is_superuser else cls.STAFF if user.is_staff else cls.USER


class StaffActionKind(models.TextChoices):
    ADD = "add", _("Added the user")
    DISABLE = "disable", _("Disabled the user")
    ENABLE = "enable", _("Enabled the user")
    RESET_PASSWORD = "reset_password", _("Reset the password")
    SET_ADDRESSES = "set_addresses", _("Set the addresses")
    SHARE_ADDRESS = "share_address", _("Shared an address of the user")
    SET_QUOTA = "set_quota", _("Set the storage quota")
    REBUILD = "rebuild", _("Rebuilt the model")
    RESET_MODEL = "reset_model", _("Reset the model")
    DELETE = "delete", _("Deleted the user")
    ALLOW_SENDER = "allow_sender", _("Allowed for the site")
    BLOCK_SENDER = "block_sender", _("Blocked for the site")
    DELETE_RULE = "delete_rule", _("Deleted the site’s rule")
    SHARING_ON = "sharing_on", _("Turned the shared model on")
    SHARING_OFF = "sharing_off", _("Turned the shared model off")
    LEAVE_OUT = "leave_out", _("Left the user out of the shared model")
    LET_BACK = "let_back", _("Let the user back into the shared model")
    RENEW_LINK = "renew_link", _("Made a new invitation link")
    SET_ROLE = "set_role", _("Changed the role")
    SET_PERMISSIONS = "set_permissions", _("Changed the groups or permissions")
    REQUIRE_FACTOR = "require_factor", _("Required a second factor")
    WAIVE_FACTOR = "waive_factor", _("Stopped requiring a second factor")
    RESET_FACTOR = "reset_factor", _("Reset the second factor")
    FACTOR_FOR_NOBODY = "factor_for_nobody", _("Stopped requiring a second factor for the site")
    FACTOR_FOR_STAFF = "factor_for_staff", _("Required a second factor of all staff")
    FACTOR_FOR_EVERYONE = "factor_for_everyone", _("Required a second factor of everyone")
    NEW_ACCOUNTS_ON = "new_accounts_on", _("Let new people get accounts by signing in")
    NEW_ACCOUNTS_OFF = "new_accounts_off", _("Stopped new people getting accounts by signing in")


class StaffAction(models.Model):
    """The log of what staff did. It keeps the names, since it outlives either user."""

    kind = models.CharField(max_length=20, choices=StaffActionKind)
    staff_name = models.CharField(max_length=150)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="staff_actions"
    )
    user_name = models.CharField(max_length=150)
    addresses_added = models.TextField(blank=True)
    addresses_removed = models.TextField(blank=True)
    rule_scope = models.CharField(max_length=10, choices=RuleScope, blank=True, default="", db_default="")
    rule_value = models.CharField(max_length=254, blank=True, default="", db_default="")
    role = models.CharField(max_length=10, choices=Role, blank=True, default="", db_default="")
    quotas = models.JSONField(null=True, help_text="Before and after, in bytes. A null one is no limit.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Staff action {self.pk}"


class SiteEvent(models.Model):
    """When something last happened to the site as a whole."""

    class Name(models.TextChoices):
        CLAIMED = "claimed"
        SWEPT = "swept"
        SMTP_FAILED = "smtp_failed"

    name = models.CharField(max_length=20, choices=Name, primary_key=True)
    happened_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
