"""A user's own folders."""

import unicodedata

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.tokens.folding import fold
from mailfilter.models import (
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    Folder,
    Lesson,
    Message,
    PendingBatch,
    Place,
    RemoteCopy,
)

from ..classifier.learning import lock_and_learn
from ..classifier.rebuilding import request_rebuild
from ..core import bulk
from ..core.batches import digests_in
from ..core.errors import Refused
from ..core.locks import lock_mail, lock_model_and_mail
from .correcting import record_feedback

MAX_FOLDERS = 500
LONGEST_NAME = 100


@transaction.atomic
def create_folder(owner: User, name: str) -> Folder:
    lock_mail(owner.pk)
    if owner.folders.count() >= MAX_FOLDERS:
        raise Refused(_("The limit is %(limit)s folders.") % {"limit": MAX_FOLDERS})
    return Folder.objects.create(owner=owner, name=_free_name(owner.pk, name))


@transaction.atomic
def rename_folder(folder: Folder, name: str) -> None:
    lock_mail(folder.owner_id)
    folder.name = _free_name(folder.owner_id, name, folder)
    folder.save(update_fields=["name"])


def delete_folder(folder: Folder) -> bool:
    """Its mail goes back to the Inbox or to Sent, its rules go, and the folder classifier forgets it.

    Returns False if the worker is left to finish that.
    """
    named = Q(folder=folder) | Q(folder_label=folder.label) | Q(suggested_folder=folder)
    messages = Message.objects.filter(named, owner_id=folder.owner_id)
    lessons = Lesson.objects.filter(classifier__owner_id=folder.owner_id, label=folder.label)
    emptying = bulk.split("empty_folder", folder.owner_id, digests_in(lessons, messages), folder=folder.pk)
    return bulk.start([*emptying, bulk.last_step("delete_folder", folder.owner_id, folder=folder.pk)])


@bulk.operation("empty_folder")
def _empty_folder(batch: PendingBatch) -> None:
    if folder := Folder.objects.filter(pk=batch.arguments["folder"]).first():
        _release(folder, Q(digest__among=batch.items))


@bulk.operation("delete_folder")
def _delete_folder(batch: PendingBatch) -> None:
    if folder := Folder.objects.filter(pk=batch.arguments["folder"]).first():
        _release(folder, Q())  # what has come meanwhile
        lock_and_learn(folder.owner_id)
        request_rebuild(folder.owner_id, ClassifierKind.FOLDER)
        folder.delete()


def _release(folder: Folder, which: Q) -> None:
    classifier = lock_model_and_mail(folder.owner_id)[ClassifierKind.FOLDER]
    pending = classifier.feedback.filter(which, learned_at=None)
    pending.filter(label=folder.label).update(label="")
    lessons = classifier.lessons.filter(which, label=folder.label).exclude(
        digest__in=pending.values("digest")
    )
    withdrawals = [
        Feedback(kind=FeedbackKind.UNDO, message_id=message_id, digest=digest, door=Door.WORKER)
        for digest, message_id in lessons.values_list("digest", "message_id")
    ]
    record_feedback(folder.owner_id, ClassifierKind.FOLDER, withdrawals)
    change = lock_mail(folder.owner_id)
    messages = Message.objects.filter(which, owner_id=folder.owner_id)
    messages.filter(folder_label=folder.label).update(folder_label="", change=change)
    messages.filter(suggested_folder=folder).update(suggested_folder=None, change=change)
    filed = messages.filter(folder=folder)
    # For the mirror the folder is gone already, or it would empty the server's.
    RemoteCopy.objects.filter(message__in=filed, agreed_folder_id=folder.pk).update(agreed_folder_id=0)
    filed.filter(is_sent=True).update(place=Place.SENT, folder=None, moved_at=timezone.now(), change=change)
    # Placed, as the user was told where it goes: judging again must not send it on to another folder.
    filed.update(place=Place.INBOX, folder=None, is_placed=True, moved_at=timezone.now(), change=change)


def find_folder(owner_id: int, name: str) -> Folder | None:
    """By name, in any case or width."""
    folders = Folder.objects.filter(owner_id=owner_id)
    return next((folder for folder in folders if fold(folder.name) == fold(name)), None)


def find_place(name: str) -> Place | None:
    """One of the fixed lists, by its name in English or in the reader's language."""
    places = (place for place in Place if place != Place.FOLDER)
    return next((place for place in places if fold(name) in (place.value, fold(str(place.label)))), None)


def _free_name(owner_id: int, name: str, own: Folder | None = None) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    has_control = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if has_control or not fold(name) or len(name) > LONGEST_NAME:
        raise Refused(_("A folder’s name needs 1 to %(limit)s characters.") % {"limit": LONGEST_NAME})
    if find_place(name) or find_folder(owner_id, name) not in (None, own):
        raise Refused(_("There is already a folder called “%(name)s”.") % {"name": name})
    return name
