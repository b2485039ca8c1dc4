"""Runs inside a site's Django shell, to grow a mailbox far faster than importing would."""

from datetime import timedelta

from django.db import transaction

from mailfilter.models import Message, SearchEntry
from mailfilter.triage.classifier.reading import open_message
from mailfilter.triage.mailbox.indexing import search_entry


def multiply_mail(times: int) -> None:
    """Copy every message's row and search entry until there are `times` as many, each copy a day older.

    The copies can be listed and searched but not opened.
    """
    messages = list(Message.objects.order_by("pk"))
    entries = [search_entry(message.pk, open_message(message)) for message in messages]
    for copy in range(1, times):
        for message in messages:
            message.digest = f"{copy}:{message.pk}"
            message.received_at -= timedelta(days=1)
            message.pk = None
        with transaction.atomic():
            Message.objects.bulk_create(messages)
            for entry, message in zip(entries, messages, strict=True):
                entry.message_id = message.pk
            SearchEntry.objects.bulk_create(entries)
