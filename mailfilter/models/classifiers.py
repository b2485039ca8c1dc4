"""What has been learned. A classifier's counts always equal the sum of its lessons."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from mailfilter.mail import tokens

from .compression import CompressedTextField


class ClassifierKind(models.TextChoices):
    SPAM = "spam", _("Spam")
    FOLDER = "folder", _("Folders")
    CATEGORY = "category", _("Categories")


def todays_tokeniser() -> int:
    return tokens.TOKENISER_VERSION


class Classifier(models.Model):
    """The sums over one count table. Its row is the lock that learning takes."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="classifiers", db_index=False
    )
    kind = models.CharField(max_length=10, choices=ClassifierKind)
    version = models.PositiveBigIntegerField(default=0, help_text="Rises whenever the lessons change.")
    totals = models.JSONField(default=dict, help_text="The sum of the token counts in each class.")
    examples = models.JSONField(default=dict, help_text="The number of lessons in each class.")
    vocabulary_size = models.PositiveIntegerField(default=0)
    trained_at = models.DateTimeField(null=True)
    needs_rebuild = models.BooleanField(default=False)
    rejudging_reason = models.CharField(  # noqa: DJ001
        max_length=10, null=True, help_text="The `Reason` of the last request that is still to be met."
    )
    needs_rejudging = models.BooleanField(
        default=False, help_text="Recent mail was judged by an older model."
    )
    # Counted, so that a request that comes while the job runs is not taken for done.
    rebuild_requests = models.PositiveBigIntegerField(default=0)
    rejudging_requests = models.PositiveBigIntegerField(default=0)
    followed_through = models.PositiveBigIntegerField(
        default=0, help_text="Recent mail has been judged again after the feedback up to this id."
    )
    tokeniser_version = models.PositiveSmallIntegerField(
        default=todays_tokeniser, help_text="As of the last rebuild. Another than today's asks for one."
    )
    mixed_through = models.PositiveBigIntegerField(
        default=0, help_text="Lessons up to this id are replayed with their classes mixed evenly."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "kind"], name="classifier_once")]

    def __str__(self) -> str:
        return f"{self.kind} classifier of user {self.owner_id}"


class TokenCount(models.Model):
    pk = models.CompositePrimaryKey("classifier", "token", "label")
    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="token_counts", db_index=False)
    token = models.TextField()
    label = models.CharField(max_length=20)
    count = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"A count of classifier {self.classifier_id}"


class SenderCount(models.Model):
    """How many lessons or sent messages show one thing of a sender. `senders.known` lists the keys."""

    pk = models.CompositePrimaryKey("classifier", "key", "value")
    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="sender_counts", db_index=False)
    key = models.TextField()
    value = models.TextField()
    count = models.BigIntegerField()

    def __str__(self) -> str:
        return f"A sender count of classifier {self.classifier_id}"


class Lesson(models.Model):
    """What the counts hold from one message, which it may outlive. Ids give the order of learning."""

    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="lessons")
    digest = models.CharField(max_length=64)
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="lessons")
    mail_import = models.ForeignKey("MailImport", models.SET_NULL, null=True, related_name="lessons")
    label = models.CharField(max_length=20)
    weight = models.PositiveSmallIntegerField(help_text="How many times each token was counted.")
    tokeniser_version = models.PositiveSmallIntegerField()
    tokens = CompressedTextField(help_text="One a line.")
    facts = CompressedTextField(
        default="", db_default="", help_text="What it taught of its sender, whatever its weight."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classifier", "digest"], name="lesson_once")]

    def __str__(self) -> str:
        return f"Lesson {self.pk}"


class EarlierLesson(models.Model):
    """A lesson that a step replaced, kept for Undo. The counts hold nothing of it."""

    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="earlier_lessons")
    step = models.ForeignKey("Step", models.CASCADE, related_name="earlier_lessons")
    lesson_id = models.BigIntegerField(null=True, help_text="Its place in the order of learning.")
    mail_import = models.ForeignKey("MailImport", models.SET_NULL, null=True, related_name="+")
    label = models.CharField(max_length=20)
    weight = models.PositiveSmallIntegerField()
    tokeniser_version = models.PositiveSmallIntegerField()
    tokens = CompressedTextField()
    facts = models.TextField(default="", db_default="")

    def __str__(self) -> str:
        return f"Earlier lesson {self.pk}"


class TrainingRun(models.Model):
    classifier = models.ForeignKey(Classifier, models.CASCADE, related_name="runs")
    is_rebuild = models.BooleanField(default=False)
    started_at = models.DateTimeField(db_index=True)
    seconds = models.FloatField()
    labels = models.PositiveIntegerField(help_text="How many labels it went through.")
    error = models.CharField(max_length=200, blank=True, help_text="The kind of error; never its text.")

    def __str__(self) -> str:
        return f"Training run {self.pk}"
