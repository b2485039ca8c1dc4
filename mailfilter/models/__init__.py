"""What is stored. Only `triage` writes mail and counts."""

from . import lookups
from .accounts import Address, ApiToken, Profile
from .actions import Action, ActionKind, Step
from .choices import Door, Label, Place, Verdict
from .classifiers import Classifier, ClassifierKind, Lesson, TokenCount, TrainingRun
from .feedback import Feedback
from .folders import Folder
from .imports import ImportStatus, MailImport, UploadChunk
from .lab import LabRun, LabStatus
from .mail_accounts import MailAccount, RemoteCopy, RemoteFolder
from .messages import Message, Original, Reading, Tombstone
from .oversight import StaffAction, StaffActionKind, Tally
from .rules import Rule, RuleEffect, RuleScope
from .search import SearchEntry
from .site import SiteEvent

__all__ = [
    "Action",
    "ActionKind",
    "Address",
    "ApiToken",
    "Classifier",
    "ClassifierKind",
    "Door",
    "Feedback",
    "Folder",
    "ImportStatus",
    "LabRun",
    "LabStatus",
    "Label",
    "Lesson",
    "MailAccount",
    "MailImport",
    "Message",
    "Original",
    "Place",
    "Profile",
    "Reading",
    "RemoteCopy",
    "RemoteFolder",
    "Rule",
    "RuleEffect",
    "RuleScope",
    "SearchEntry",
    "SiteEvent",
    "StaffAction",
    "StaffActionKind",
    "Step",
    "Tally",
    "TokenCount",
    "Tombstone",
    "TrainingRun",
    "UploadChunk",
    "Verdict",
    "lookups",
]
