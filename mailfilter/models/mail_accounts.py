"""A mailbox on an IMAP server, and what was last seen there."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from mailfilter.imap.folders import CATEGORY_ROLES, Role
from mailfilter.imap.meaning import Use

from .choices import Category


class MailAccounts(models.QuerySet["MailAccount"]):
    def with_waiting_moves(self) -> "MailAccounts":
        """Gives each `has_waiting_moves`, in the same query."""
        waiting = RemoteCopy.objects.waiting().filter(remote_folder__account=models.OuterRef("pk"))
        return self.annotate(has_waiting_moves=models.Exists(waiting))


class MailAccount(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="mail_accounts")
    host = models.CharField(max_length=253)
    port = models.PositiveIntegerField(default=993)
    uses_starttls = models.BooleanField(default=False, help_text="Otherwise TLS from the start.")
    username = models.CharField(max_length=254)
    encrypted_password = models.TextField()
    provider = models.CharField(
        max_length=20, blank=True, default="", db_default="", help_text="Of OAuth2, in place of a password."
    )
    encrypted_tokens = models.TextField(blank=True, default="", db_default="")
    refreshing_until = models.DateTimeField(null=True, help_text="A process is refreshing the tokens.")
    is_moving = models.BooleanField(default=False, help_text="Otherwise it only watches.")
    files_categories = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Inbox mail that is not from people goes to its category's folder.",
    )
    revision = models.PositiveIntegerField(default=0, help_text="Rises when the user changes a setting.")
    created_at = models.DateTimeField(default=timezone.now)

    awaits_roles = models.BooleanField(default=False, help_text="No sync until the user has seen the roles.")
    is_another_mailbox = models.BooleanField(
        default=False, db_default=False, help_text="Its host or user name was edited, so it is read afresh."
    )
    chosen_roles = models.JSONField(default=dict, help_text="By role, a folder's name, or empty for none.")
    lost_pairings = models.JSONField(default=dict, help_text="By folder id, the name that left the server.")
    refused_folders = models.JSONField(default=list, help_text="Where the server refuses our changes.")

    last_synced_at = models.DateTimeField(null=True)
    failure = models.CharField(max_length=20, blank=True, help_text="An `imap.errors.Cause`.")
    alert = models.TextField(blank=True, default="", db_default="", help_text="The server's own words.")
    failures_in_a_row = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    skipped = models.PositiveIntegerField(default=0, help_text="Messages past a limit, left on the server.")

    objects = MailAccounts.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "host", "port", "username"], name="mail_account_once")
        ]

    def __str__(self) -> str:
        return f"Mail account {self.pk}"

    @property
    def state(self) -> str:
        if self.failure:
            return "failing"
        if self.awaits_roles:
            return "not_started"
        if not self.last_synced_at:
            return "first_sync"
        return "moving" if self.is_moving else "watching"


class RemoteFolder(models.Model):
    account = models.ForeignKey(MailAccount, models.CASCADE, related_name="remote_folders", db_index=False)
    name = models.TextField()
    role = models.CharField(max_length=12, help_text="An `imap.folders.Role`.")
    rank = models.PositiveSmallIntegerField(
        default=0, help_text="Of folders with one role, mail goes to the lowest."
    )
    is_shared = models.BooleanField(default=False, help_text="Outside the user's own namespace.")
    is_bin = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Its name, or a folder above it, says that its mail is unwanted.",
    )
    was_bin = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It was Junk or Trash, and was renamed to make way for another.",
    )
    folder = models.ForeignKey("Folder", models.SET_NULL, null=True, related_name="remote_folders")
    needs_learning = models.BooleanField(
        default=False, help_text="Its recent mail is yet to be learned from."
    )
    learning_done = models.PositiveIntegerField(default=0)
    learning_total = models.PositiveIntegerField(default=0)

    uid_validity = models.PositiveBigIntegerField(null=True)
    last_uid = models.PositiveBigIntegerField(default=0)
    renumbered_through = models.PositiveBigIntegerField(
        default=0, help_text="UIDs up to here came with the folder, or with a new UIDVALIDITY."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "name"], name="remote_folder_once")]

    def __str__(self) -> str:
        return f"Remote folder {self.pk}"

    @property
    def category(self) -> str:
        return self.role if self.role in CATEGORY_ROLES else Category.PEOPLE

    @property
    def use(self) -> Use:
        if self.folder_id:
            return Use.PAIRED
        if self.role in (Role.INBOX, Role.JUNK):
            return Use(self.role)
        if self.role in CATEGORY_ROLES:
            return Use.CATEGORY
        is_unwanted = self.role == Role.OTHER and (self.is_bin or self.was_bin)
        return Use.BIN if is_unwanted or self.role == Role.TRASH else Use.OTHER


class Absence(models.TextChoices):
    UNEXPLAINED = "unexplained"
    PUT_AWAY = "put_away"
    RENUMBERED = "renumbered"


class RemoteCopies(models.QuerySet["RemoteCopy"]):
    def unfollowed(self) -> "RemoteCopies":
        return self.filter(unfollowed_move__gt="", uid__isnull=False, message__isnull=False)

    def waiting(self) -> "RemoteCopies":
        return self.unfollowed().filter(awaits_user=True)


class RemoteCopy(models.Model):
    """A message as it was seen in a folder on the server. It stays when it leaves, to tell where from."""

    remote_folder = models.ForeignKey(RemoteFolder, models.CASCADE, related_name="copies", db_index=False)
    uid = models.PositiveBigIntegerField(null=True, help_text="Null once it has left.")
    marked_uid = models.PositiveBigIntegerField(
        null=True, help_text="Its UID while it is marked as deleted, but not expunged."
    )
    absence = models.CharField(
        max_length=12,
        choices=Absence,
        blank=True,
        default="",
        db_default="",
        help_text="Yet to be looked for, found nowhere and so put away here, or lost to a new UIDVALIDITY.",
    )
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="remote_copies")
    digest = models.CharField(max_length=64, db_index=True)
    size = models.PositiveIntegerField(help_text="As the server counts it.", db_index=True)
    is_seen = models.BooleanField(help_text="On the server.")
    is_flagged = models.BooleanField(
        default=False, db_default=False, help_text="On the server. A star that differs is a change to send."
    )

    # What the message was here when the two sides last agreed. A difference is a change to send.
    agreed_place = models.CharField(max_length=10)
    agreed_folder_id = models.BigIntegerField(default=0)
    agreed_category = models.CharField(max_length=12, default="people", db_default="people")
    agreed_read = models.BooleanField()

    unfollowed_move = models.CharField(
        max_length=12,
        blank=True,
        default="",
        db_default="",
        help_text="The `imap.meaning.Meaning` of the move that brought it, until that is made here.",
    )
    awaits_user = models.BooleanField(default=False, db_default=False, help_text="That move was one of many.")

    moving_to = models.ForeignKey(
        RemoteFolder, models.SET_NULL, null=True, related_name="+", help_text="Set before we move it."
    )
    has_arrived = models.BooleanField(
        default=False, help_text="We copied it there, but have yet to remove it here."
    )

    objects = RemoteCopies.as_manager()

    class Meta:
        verbose_name_plural = "remote copies"
        constraints = [models.UniqueConstraint(fields=["remote_folder", "uid"], name="remote_copy_once")]
        indexes = [
            models.Index(fields=["remote_folder", "absence"], name="remote_copy_by_absence"),
            models.Index(fields=["remote_folder", "marked_uid"], name="remote_copy_by_marked_uid"),
            models.Index(fields=["remote_folder", "unfollowed_move"], name="remote_copy_by_unfollowed"),
        ]

    def __str__(self) -> str:
        return f"Remote copy {self.pk}"


class FormerCopy(models.Model):
    """Mail that only the filter had judged when its account was removed. Its folder there is no label."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)

    class Meta:
        verbose_name_plural = "former copies"
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="former_copy_once")]

    def __str__(self) -> str:
        return f"Former copy {self.pk}"
