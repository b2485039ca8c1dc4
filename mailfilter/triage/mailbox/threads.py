"""The columns that tie a message to its conversation, and the job that rereads earlier releases' mail."""

from django.db import transaction
from django.db.models import QuerySet

from mailfilter.mail import threads
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Message, Profile

from ..core import jobs
from ..core.locks import lock_mail
from .answering import label_if_answered
from .indexing import parsed_if_stored, replace_entries, search_entry
from .unsubscribing import set_list

BATCH = 50
_MOST_NAMES, _LONGEST_NAME = 100, 200
_FIELDS = (
    "message_id",
    "conversation",
    "reply_to",
    "list_key",
    "unsubscribe",
    "is_automatic",
    "file_names",
    "needs_threading",
    "change",
)


def set_thread(message: Message, parsed: ParsedMessage) -> None:
    message.message_id, message.conversation = threads.message_id(parsed), threads.conversation(parsed)
    message.reply_to, message.needs_threading = threads.reply_address(parsed), False
    # Many lists mark all that people write to them as bulk.
    message.is_automatic = threads.is_automatic(parsed) and not parsed.list_id


def set_file_names(message: Message, parsed: ParsedMessage) -> None:
    names = (fold(one.name)[-_LONGEST_NAME:] for one in parsed.attachments[:_MOST_NAMES])
    message.file_names = "\n".join(names) or None


def _unthreaded() -> QuerySet[Profile]:
    return Profile.objects.filter(pk__in=Message.objects.filter(needs_threading=True).values("owner_id"))


def _threading(owner_id: int) -> jobs.Steps:
    waiting = Message.objects.filter(owner_id=owner_id, needs_threading=True)
    while messages := list(waiting.order_by("pk")[:BATCH]):
        # Parsing takes longest, and needs no lock.
        entries = []
        for message in messages:
            parsed = parsed_if_stored(message.pk)
            set_thread(message, parsed)
            set_list(message, parsed)
            set_file_names(message, parsed)
            entries.append(search_entry(message.pk, parsed))
        with transaction.atomic():
            change = lock_mail(owner_id)
            for message in messages:
                message.change = change
            Message.objects.bulk_update(messages, _FIELDS)
            replace_entries(entries)
            label_if_answered(owner_id, messages)
        yield


THREADING = jobs.Job("thread_mail", _unthreaded, _threading, owner_field="user_id")
