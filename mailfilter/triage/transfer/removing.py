"""Taking an import out again."""

from mailfilter.models import Door, Lesson, MailImport

from ..classifier.learning import BATCH
from ..classifier.rebuilding import request_rebuild
from ..mailbox.deleting import delete_messages, forget_lessons
from ..mailbox.undoing import undo


def remove_import(mail_import: MailImport) -> None:
    """Delete the messages that an import brought, with all that they taught, and undo its other labels."""
    owner = mail_import.owner
    for action in mail_import.actions.order_by("-pk"):
        undo(action, Door.IMPORT)
    delete_messages(owner, mail_import.messages.all(), forget=True)
    while lesson_ids := list(mail_import.lessons.values_list("pk", flat=True)[:BATCH]):
        forget_lessons(owner, Lesson.objects.filter(pk__among=lesson_ids))
    mail_import.delete()
    # What the remaining lessons added depended on those that are gone.
    request_rebuild(owner.pk)
