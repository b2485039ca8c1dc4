"""The record that Undo works from."""

from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from .choices import Category, Door, Label, Place


class ActionKind(models.TextChoices):
    LABEL = "label"
    UNLABEL = "unlabel"
    UNFILE = "unfile"
    MOVE = "move"
    RESTORE = "restore"
    REJUDGE = "rejudge"
    ANSWER = "answer"
    CATEGORISE = "categorise"
    READ = "read"
    UNREAD = "unread"
    STAR = "star"
    UNSTAR = "unstar"
    SNOOZE = "snooze"
    STOP_WAITING = "stop_wait"
    RULE = "rule"
    IGNORE = "ignore"
    DELETE = "delete"


MARKS: dict[str, tuple[str, bool]] = {
    ActionKind.READ: ("is_read", True),
    ActionKind.UNREAD: ("is_read", False),
    ActionKind.STAR: ("is_starred", True),
    ActionKind.UNSTAR: ("is_starred", False),
    ActionKind.STOP_WAITING: ("needs_no_answer", True),
}
"""The actions that set one field of a message. Their steps hold that field, and no standing."""


class Reason(models.TextChoices):
    """Why mail is judged again, other than for a label."""

    RULES = "rules", _("Your rules changed.")
    SITE_RULES = "site_rules", _("The site’s rules changed.")
    WORDS = "words", _("Your ignored words changed.")
    SETTINGS = "settings", _("Your settings changed.")
    COLLEAGUES = "colleagues", _("The help from colleagues changed.")


class Action(models.Model):
    """One thing done to one message or many, which is undone as a whole."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="actions")
    kind = models.CharField(max_length=10, choices=ActionKind)
    label = models.CharField(max_length=10, choices=Label, blank=True)
    place = models.CharField(max_length=10, choices=Place, blank=True)
    category = models.CharField(max_length=12, choices=Category, blank=True, default="", db_default="")
    folder = models.ForeignKey("Folder", models.SET_NULL, null=True, related_name="+")
    mail_import = models.ForeignKey(
        "MailImport",
        models.SET_NULL,
        null=True,
        related_name="actions",
        help_text="The import that gave these labels to mail that was already here.",
    )
    sender = models.JSONField(
        null=True, help_text="Whose mail it took: `scope`, `value`, any rule `before` and `after`."
    )
    detail = models.JSONField(
        null=True,
        help_text="A snooze's `until`, a `token` that `is_ignored` or not, or an automatic move's `reason`.",
    )
    message_count = models.PositiveIntegerField(default=0)
    door = models.CharField(max_length=10, choices=Door)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    dismissed_at = models.DateTimeField(null=True, help_text="When the news of an automatic move was closed.")
    undone_at = models.DateTimeField(null=True, help_text="When Undo put back all of it, or a part.")
    overruled_count = models.PositiveIntegerField(
        default=0, help_text="How many messages Undo left alone, as they had been changed again since."
    )
    causes = models.ManyToManyField(
        "self", symmetrical=False, related_name="effects", help_text="The labels behind an automatic move."
    )
    is_in_doubt = models.BooleanField(
        default=False, help_text="A cause was undone, so its messages are judged again even if they are read."
    )

    def __str__(self) -> str:
        return f"Action {self.pk}"

    @property
    def is_of_backlog(self) -> bool:
        """The filter judged all mail again, and moved it to any number of places."""
        return self.kind == ActionKind.REJUDGE and not self.place

    @property
    def can_be_undone(self) -> bool:
        """What was overruled can be undone once the later change has been."""
        return self.kind != ActionKind.DELETE and (self.undone_at is None or self.overruled_count > 0)

    @property
    def until(self) -> datetime | None:
        return (
            datetime.fromisoformat(self.detail["until"]) if self.detail and "until" in self.detail else None
        )

    @property
    def destination(self) -> str:
        if self.place == Place.FOLDER:
            return self.folder.name if self.folder else str(_("a deleted folder"))
        return self.get_place_display() or self.get_category_display()


class Step(models.Model):
    """One message's labels and place, before and after an action."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="steps")
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="steps")
    digest = models.CharField(max_length=64, db_index=True)
    before = models.JSONField()
    after = models.JSONField()
    is_undone = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Step {self.pk}"
