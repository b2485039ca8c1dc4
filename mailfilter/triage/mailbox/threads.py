"""The columns that tie a message to its conversation, and the job that rereads the mail of 1.0.0."""

from django.db import transaction
from django.db.models import QuerySet

from mailfilter.mail import threads
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import Message, Original, Profile

from ..classifier.reading import open_message
from ..core import jobs
from ..core.batches import writers_turn
from ..core.locks import lock_mail
from .answering import label_if_answered
from .unsubscribing import set_list

BATCH = 50
_FIELDS = ("message_id", "conversation", "reply_to", "list_key", "unsubscribe", "needs_threading", "change")


def set_thread(message: Message, parsed: ParsedMessage) -> None:
    message.message_id, message.conversation = threads.message_id(parsed), threads.conversation(parsed)
    message.reply_to, message.needs_threading = threads.reply_address(parsed), False


def _unthreaded() -> QuerySet[Profile]:
    return Profile.objects.filter(pk__in=Message.objects.filter(needs_threading=True).values("owner_id"))


def _threading(owner_id: int) -> jobs.Steps:
    waiting = Message.objects.filter(owner_id=owner_id, needs_threading=True)
    while messages := list(waiting.order_by("pk")[:BATCH]):
        # Parsing takes longest, and needs no lock.
        for message in messages:
            parsed = _parsed(message)
            set_thread(message, parsed)
            set_list(message, parsed)
        with writers_turn(), transaction.atomic():
            change = lock_mail(owner_id)
            for message in messages:
                message.change = change
            Message.objects.bulk_update(messages, _FIELDS)
            label_if_answered(owner_id, messages)
        yield


def _parsed(message: Message) -> ParsedMessage:
    try:
        return open_message(message)
    except Original.DoesNotExist:  # deleted meanwhile
        return ParsedMessage()


THREADING = jobs.Job("thread_mail", _unthreaded, _threading, owner_field="user_id")
