"""Mail that came in together, and can be removed together."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from .choices import Door, Label
from .folders import Folder
from .rules import Rule


class ImportStatus(models.TextChoices):
    UPLOADING = "uploading", _("Uploading")
    WAITING = "waiting", _("Waiting")
    PREVIEW = "preview", _("Waiting for you")
    RUNNING = "running", _("Importing")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    REMOVING = "removing", _("Removing")


class TakenFor(models.TextChoices):
    """What an import makes of one folder's mail."""

    GOOD = "good", _("Good mail")
    SPAM = "spam", _("Spam")
    SENT = "sent", _("Sent")
    ARCHIVE = "archive", _("Archive")
    TRASH = "trash", _("Trash")
    MIXED = "mixed", _("A mixture: let the filter judge")
    FOLDER = "folder", _("Folder")
    SAVED = "saved", _("As it was when downloaded")
    SKIP = "skip", _("Leave out")


class MailImport(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="imports")
    door = models.CharField(max_length=10, choices=Door)
    name = models.TextField()
    label = models.CharField(max_length=10, choices=Label, blank=True, help_text="Given to every message.")
    label_by_folder = models.BooleanField(default=False)
    keep_folders = models.BooleanField(default=False, db_default=False)
    wants_preview = models.BooleanField(default=False, db_default=False)
    folders = models.JSONField(null=True, help_text="Rows of `triage.transfer.survey`, once that has ended.")
    total = models.PositiveIntegerField(default=0, db_default=0, help_text="Found by the survey so far.")
    skipped = models.PositiveIntegerField(default=0, db_default=0, help_text="In folders that were left out.")
    made_folders = models.ManyToManyField(Folder, related_name="+")
    made_rules = models.ManyToManyField(Rule, related_name="+")
    status = models.CharField(max_length=10, choices=ImportStatus, default=ImportStatus.RUNNING)
    attempts = models.PositiveSmallIntegerField(default=0)
    uploaded_bytes = models.PositiveBigIntegerField(default=0)
    imported = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    over_quota = models.PositiveIntegerField(
        default=0, db_default=0, help_text="Those of the refused that did not fit in the storage quota."
    )
    problems = models.JSONField(default=list, help_text="The first refusals, as `mail.mailboxes.Unreadable`.")
    missed_labels = models.BooleanField(
        default=False, help_text="It met sorted mail, and was not asked to learn from that."
    )
    disagreement = models.JSONField(
        null=True, help_text="Set if the model that it built contradicts many of its labels."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def seen(self) -> int:
        return self.imported + self.duplicates + self.refused + self.skipped

    @property
    def unreadable(self) -> int:
        return self.refused - self.over_quota

    @property
    def outcome(self) -> str:
        """The status, for a person."""
        if self.status == ImportStatus.DONE and self.refused and self.refused == self.seen:
            return str(_("Nothing could be read"))
        return self.get_status_display()

    @property
    def warning(self) -> str:
        """What its `disagreement` means, and what to do about it."""
        if not self.disagreement:
            return ""
        if self.disagreement["label"] == Label.HAM:
            finding = _(
                "Even after learning, the filter finds %(contradicted)s of %(checked)s good messages "
                "from this import spam-like. They keep their label, but new mail like them may go to Spam."
            )
        else:
            finding = _(
                "Even after learning, the filter finds %(contradicted)s of %(checked)s spam messages "
                "from this import like good mail. They keep their label, but new mail like them "
                "may reach the Inbox."
            )
        advice = _(
            "Usually this means that similar mail is labelled both ways. Correct the wrong labels "
            "under Second look, or remove this import and import it again "
            "without the folders that are a mixture."
        )
        return f"{finding % self.disagreement} {advice}"

    @property
    def is_busy(self) -> bool:
        return not self.is_finished and self.status != ImportStatus.PREVIEW

    @property
    def is_finished(self) -> bool:
        return self.status in (ImportStatus.DONE, ImportStatus.FAILED)


class UploadChunk(models.Model):
    """A piece of an uploaded file. It waits in the database, where a worker on any machine can read it."""

    mail_import = models.ForeignKey(MailImport, models.CASCADE, related_name="chunks")
    file_number = models.PositiveIntegerField()
    file_name = models.TextField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Upload chunk {self.pk}"
