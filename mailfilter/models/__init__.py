"""What is stored. Only `triage` writes mail and counts."""

from . import lookups
from .accounts import Address, ApiToken, DigestPeriod, Profile, TokenScope
from .actions import Action, ActionKind, Step
from .backlogs import Backlog
from .choices import Category, Direction, Door, Label, Place, Verdict
from .classifiers import (
    Classifier,
    ClassifierKind,
    EarlierLesson,
    Lesson,
    SenderCount,
    TokenCount,
    TrainingRun,
)
from .entrances import Entrance
from .feedback import Feedback, FeedbackKind
from .folders import Folder
from .imports import ImportStatus, MailImport, TakenFor, UploadChunk
from .jobs import Lease, PendingBatch, PendingMove
from .lab import LabRun, LabStatus
from .mail_accounts import FormerCopy, MailAccount, RemoteCopy, RemoteFolder
from .messages import Message, Original, Reading, Tombstone
from .oversight import SiteEvent, StaffAction, StaffActionKind, Tally
from .rules import Rule, RuleEffect, RuleScope
from .search import SearchEntry
from .shared_counts import SharedChange, SharedCount, SharedModel, SharedPart, Sharer
from .sign_ins import SignIn, SignInPolicy
from .sources import DigestAlias, Source
from .unfetched import UnfetchedFolder, UnfetchedMessage
from .unsubscriptions import Unsubscription
from .verdict_log import LoggedVerdict, Outcome

__all__ = [
    "Action",
    "ActionKind",
    "Address",
    "ApiToken",
    "Backlog",
    "Category",
    "Classifier",
    "ClassifierKind",
    "DigestAlias",
    "DigestPeriod",
    "Direction",
    "Door",
    "EarlierLesson",
    "Entrance",
    "Feedback",
    "FeedbackKind",
    "Folder",
    "FormerCopy",
    "ImportStatus",
    "LabRun",
    "LabStatus",
    "Label",
    "Lease",
    "Lesson",
    "LoggedVerdict",
    "MailAccount",
    "MailImport",
    "Message",
    "Original",
    "Outcome",
    "PendingBatch",
    "PendingMove",
    "Place",
    "Profile",
    "Reading",
    "RemoteCopy",
    "RemoteFolder",
    "Rule",
    "RuleEffect",
    "RuleScope",
    "SearchEntry",
    "SenderCount",
    "SharedChange",
    "SharedCount",
    "SharedModel",
    "SharedPart",
    "Sharer",
    "SignIn",
    "SignInPolicy",
    "SiteEvent",
    "Source",
    "StaffAction",
    "StaffActionKind",
    "Step",
    "TakenFor",
    "Tally",
    "TokenCount",
    "TokenScope",
    "Tombstone",
    "TrainingRun",
    "UnfetchedFolder",
    "UnfetchedMessage",
    "Unsubscription",
    "UploadChunk",
    "Verdict",
    "lookups",
]
