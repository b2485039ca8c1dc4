"""A message: the row that lists show, and apart from it the original bytes and what was read from them."""

import zlib

from django.conf import settings
from django.db import models
from django.db.models.functions import Abs
from django.utils import timezone

from mailfilter.bayes import sigmoid
from mailfilter.deciding import Mail
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import Limits
from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.threads import LONGEST_ID
from mailfilter.senders import Finding

from .choices import Category, Door, Label, Place, Verdict
from .compression import CompressedBinaryField, CompressedTextField
from .derived import derived_if_empty

SENDER_KEY_LENGTH = 254


def sender_key(address: str) -> str:
    return address.lower()[-SENDER_KEY_LENGTH:]


def list_key(list_id: str) -> str:
    return list_id.lower()[:SENDER_KEY_LENGTH]


class Message(models.Model):
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="messages", db_index=False
    )
    digest = models.CharField(max_length=64, help_text="Its identity, from `mail.identity`.")
    size = models.PositiveIntegerField()
    door = models.CharField(max_length=10, choices=Door)
    mail_import = models.ForeignKey("MailImport", models.SET_NULL, null=True, related_name="messages")
    received_at = models.DateTimeField(help_text="Orders the lists. For imported mail, its own date.")

    subject = models.TextField()
    from_name = models.TextField()
    from_address = models.TextField()
    sender_key = models.CharField(
        max_length=SENDER_KEY_LENGTH, default="", db_default="", help_text="The address, fit for an index."
    )
    is_first_time_sender = models.BooleanField(
        default=False, db_default=False, help_text="When it came, no other mail showed its sender."
    )
    list_id = models.TextField()
    list_key = models.CharField(
        max_length=SENDER_KEY_LENGTH, default="", db_default="", help_text="The List-Id, fit for an index."
    )
    unsubscribe = models.JSONField(null=True, help_text="The ways to leave its list, if it names any.")
    failed_dmarc = models.BooleanField(default=False)
    is_usual_server = models.BooleanField(
        null=True, help_text="On arrival: whether its entrance's server wrote the topmost results."
    )
    date = models.DateTimeField(null=True, help_text="The Date header.")
    snippet = models.TextField()
    has_attachments = models.BooleanField(default=False)
    file_names = models.TextField(null=True, help_text="Of its attachments: folded, one a line.")  # noqa: DJ001
    partly_read = models.BooleanField(default=False)

    message_id = models.CharField(
        max_length=LONGEST_ID, default="", db_default="", help_text="Its Message-ID, without the brackets."
    )
    conversation = models.CharField(
        max_length=LONGEST_ID, default="", db_default="", help_text="The id of the message that began it."
    )
    reply_to = models.TextField(default="", db_default="", help_text="The first address in Reply-To.")
    needs_threading = models.BooleanField(
        default=False,
        db_default=True,
        help_text="An earlier release stored it, and it is yet to be read again.",
    )

    is_automatic = models.BooleanField(
        null=True, help_text="It says that a program sent it, as a vacation notice or a bounce does."
    )
    needs_no_answer = models.BooleanField(null=True, help_text="Of sent mail: the user has stopped waiting.")
    is_sent = models.BooleanField(default=False, db_default=False, help_text="The user sent it.")
    recipients = models.JSONField(null=True, help_text="Of sent mail: each one's `name` and `address`.")
    answered_id = models.CharField(
        max_length=LONGEST_ID, default="", db_default="", help_text="Of sent mail: the id that it replies to."
    )

    verdict = models.CharField(max_length=10, choices=Verdict)
    log_odds = models.FloatField()
    checks = models.JSONField(null=True, help_text="What the checks found when it was last judged.")
    rule = models.ForeignKey(
        "Rule",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What gave the verdict, if not the model.",
    )
    suggested_folder = models.ForeignKey("Folder", models.SET_NULL, null=True, related_name="+")
    arrival_rule = models.JSONField(
        null=True, help_text="The `effect`, `scope` and `value` of a rule that decided then."
    )
    arrival_verdict = models.CharField(max_length=10, choices=Verdict)
    arrival_log_odds = models.FloatField()

    label = models.CharField(max_length=10, choices=Label, blank=True)
    folder_label = models.CharField(
        max_length=20, blank=True, help_text="The class that the user gave it for the folder classifier."
    )
    category = models.CharField(
        max_length=12, choices=Category, blank=True, default=Category.PEOPLE, help_text="Empty for sent mail."
    )
    category_label = models.CharField(
        max_length=12, choices=Category, blank=True, default="", db_default="", help_text="The user's."
    )
    gmail_category = models.CharField(
        max_length=12, choices=Category, blank=True, default="", db_default="", help_text="From a Takeout."
    )
    needs_category = models.BooleanField(
        default=False,
        db_default=True,
        help_text="The worker has yet to choose its category, or choose again.",
    )
    place = models.CharField(max_length=10, choices=Place)
    folder = models.ForeignKey("Folder", models.RESTRICT, null=True, related_name="messages", db_index=False)
    moved_at = models.DateTimeField(help_text="When it came to its place.")
    is_placed = models.BooleanField(default=False, help_text="The user chose its place.")
    is_read = models.BooleanField(default=False)
    came_read = models.BooleanField(
        default=False, db_default=False, help_text="It was read before it came, and has not been opened here."
    )
    is_starred = models.BooleanField(default=False, db_default=False)
    snoozed_until = models.DateTimeField(null=True, help_text="It waits in Archive until then.")
    woke_at = models.DateTimeField(null=True, help_text="When a snooze ended, until it is next read.")
    change = models.BigIntegerField(help_text="The owner's change number when it last changed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "digest"], name="message_once"),
            models.CheckConstraint(
                condition=models.Q(place=Place.FOLDER, folder__isnull=False)
                | (~models.Q(place=Place.FOLDER) & models.Q(folder__isnull=True)),
                name="message_folder_matches_place",
            ),
        ]
        indexes = [
            models.Index(fields=["owner", "received_at", "id"], name="message_by_time"),
            models.Index(fields=["owner", "place", "received_at", "id"], name="message_by_place"),
            models.Index(
                fields=["owner", "place", "category", "received_at", "id"], name="message_by_category"
            ),
            models.Index(
                fields=["owner", "id"], condition=models.Q(needs_category=True), name="message_uncategorised"
            ),
            models.Index(fields=["folder", "received_at", "id"], name="message_by_folder"),
            models.Index(fields=["owner", "change", "id"], name="message_by_change"),
            models.Index(
                fields=["owner", "place", "folder", "category", "is_read"],
                condition=models.Q(is_read=False),
                name="message_unread",
            ),
            models.Index(
                fields=["owner", "received_at", "id"],
                condition=models.Q(is_read=False, is_placed=False),
                name="message_untouched",
            ),
            models.Index(
                fields=["owner", "received_at", "id", "folder_label"],
                condition=models.Q(folder_label__gt=""),
                name="message_filed",
            ),
            models.Index("owner", "place", Abs("log_odds"), "id", name="message_by_doubt"),
            # It holds all that the list of senders counts, so that no row is read for that.
            models.Index(
                fields=["owner", "sender_key", "list_key", "place", "is_read", "is_sent", "received_at"],
                name="message_by_sender",
            ),
            models.Index(
                fields=["owner", "received_at", "id"],
                condition=models.Q(is_starred=True),
                name="message_starred",
            ),
            models.Index(
                fields=["owner", "snoozed_until"],
                condition=models.Q(snoozed_until__isnull=False),
                name="message_snoozed",
            ),
            models.Index(
                fields=["owner", "woke_at"], condition=models.Q(woke_at__isnull=False), name="message_woken"
            ),
            models.Index(fields=["owner", "message_id"], name="message_by_message_id"),
            models.Index(fields=["owner", "conversation"], name="message_by_conversation"),
            models.Index(
                fields=["owner", "answered_id"], condition=models.Q(is_sent=True), name="message_by_answered"
            ),
            models.Index(
                fields=["owner", "id"], condition=models.Q(needs_threading=True), name="message_unthreaded"
            ),
        ]

    def __str__(self) -> str:
        # No subject: this text reaches logs and the admin.
        return f"Message {self.pk}"

    @property
    def spam_probability(self) -> float:
        return sigmoid(self.log_odds)

    @property
    def filed_in(self) -> int | None:
        """Its folder, if that is the folder classifier's choice. Mail that a rule files has no suggestion."""
        return self.folder_id if self.folder_id == self.suggested_folder_id else None

    @property
    def findings(self) -> list[Finding]:
        return [Finding.from_json(one) for one in self.checks or ()]

    @property
    def warning(self) -> Finding | None:
        """The first check against it, unless the user has said that it is good."""
        against = (one for one in self.findings if one.weight > 0)
        return None if self.label == Label.HAM else next(against, None)

    @property
    def is_good(self) -> bool:
        return (self.label or self.verdict) == Verdict.HAM and not self.warning

    @property
    def is_sample(self) -> bool:
        return self.door == Door.SAMPLE


class Original(models.Model):
    """The bytes as they arrived."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="original")
    raw = CompressedBinaryField()

    def __str__(self) -> str:
        return f"Original of message {self.pk}"

    def parse(self) -> ParsedMessage:
        """It opens even if the size limit has been lowered since it came."""
        try:
            return parse_message(self.raw, Limits(message_bytes=len(self.raw)), read_past_limits=True)
        except RefusedMail:
            return ParsedMessage(partly_read=True)


def checksum_of(tokens: str) -> int:
    return zlib.crc32(tokens.encode())


def _tokens_kept_elsewhere(reading: "Reading") -> str:
    if reading.lesson_checksum is None:
        return ""
    taught = reading.message.lessons.values_list("tokens", flat=True)
    same = (tokens for tokens in taught if checksum_of(tokens) == reading.lesson_checksum)
    return next(same, "") or "\n".join(Mail.of(reading.message.original.parse()).tokens)


@derived_if_empty("tokens", _tokens_kept_elsewhere)
class Reading(models.Model):
    """A message's tokens, kept so that learning and judging again need not parse it."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="reading")
    tokeniser_version = models.PositiveSmallIntegerField()
    tokens = CompressedTextField(help_text="One a line.")
    lesson_checksum = models.BigIntegerField(
        null=True, help_text="Of its tokens, where they are left out here because its lesson has the same."
    )
    text = CompressedTextField(  # type: ignore[misc]
        null=True, help_text="The order of its words, if they could hold a passage."
    )
    # Also empty where its lesson has them.
    facts = models.TextField(default="", db_default="", help_text="For the checks. Empty if yet to be read.")
    sent_facts = models.TextField(default="", db_default="", help_text="What is counted of it as sent mail.")

    def __str__(self) -> str:
        return f"Reading of message {self.pk}"


class Tombstone(models.Model):
    """Tells a syncing client that a message is gone."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    message_id = models.BigIntegerField()
    change = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["owner", "change", "message_id"], name="tombstone_by_change")]

    def __str__(self) -> str:
        return f"Tombstone of message {self.message_id}"
