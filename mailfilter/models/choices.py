"""The fixed vocabularies that several tables share."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from mailfilter import policy


class Label(models.TextChoices):
    """What the user says that a message is."""

    SPAM = policy.SPAM, _("Spam")
    HAM = policy.HAM, _("Not spam")


class Verdict(models.TextChoices):
    """What the filter says that a message is."""

    SPAM = policy.SPAM, _("Spam")
    HAM = policy.HAM, _("Not spam")
    UNSURE = policy.UNSURE, _("Unsure")


class Place(models.TextChoices):
    """The list that a message is in."""

    INBOX = "inbox", _("Inbox")
    UNSURE = "unsure", _("Unsure")
    SPAM = "spam", _("Spam")
    SENT = "sent", _("Sent")
    ARCHIVE = "archive", _("Archive")
    TRASH = "trash", _("Trash")
    FOLDER = "folder", _("Folder")


class Category(models.TextChoices):
    """What kind of mail a received message is, and so its tab in the Inbox."""

    PEOPLE = policy.PEOPLE, pgettext_lazy("category", "People")
    UPDATES = policy.UPDATES, pgettext_lazy("category", "Updates")
    NEWSLETTERS = policy.NEWSLETTERS, pgettext_lazy("category", "Newsletters")
    LISTS = policy.LISTS, pgettext_lazy("category", "Lists")


class Direction(models.TextChoices):
    """Whether the folder or door that brought a message holds what the user sent, or what they received."""

    SENT = "sent"
    RECEIVED = "received"
    UNKNOWN = "unknown"


class Door(models.TextChoices):
    """The way that a message or a correction came in."""

    WEB = "web", _("Browser")
    API = "api", _("API")
    IMPORT = "import", _("Import")
    SAMPLE = "sample", _("Sample mail")
    IMAP = "imap", _("IMAP")
    LMTP = "lmtp", _("LMTP")
    SPAMD = "spamd", _("spamd")
    DIGEST = "digest", _("Digest")
    WORKER = "worker", _("Automatic")
