"""The sample mail that lets a newcomer try the filter before bringing their own."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from mailfilter.mail.samples import sample_messages
from mailfilter.models import Door, ImportStatus, MailImport

from ..classifier.learning import lock_and_learn
from ..classifier.reading import read
from ..mailbox.receiving import Arrival, receive_all
from .removing import remove_import


def has_samples(owner: User) -> bool:
    return MailImport.objects.filter(owner=owner, door=Door.SAMPLE).exists()


def add_samples(owner: User) -> None:
    arrivals = [
        Arrival(read(sample.raw), sample.label or "", is_read=bool(sample.label), received_at=sample.date)
        for sample in sample_messages(timezone.now())
    ]
    with transaction.atomic():
        # The lock makes a double click harmless.
        lock_and_learn(owner.pk)
        if not has_samples(owner):
            mail_import = MailImport.objects.create(
                owner=owner,
                door=Door.SAMPLE,
                status=ImportStatus.DONE,
                imported=len(arrivals),
                labelled=sum(bool(arrival.label) for arrival in arrivals),
            )
            receive_all(owner, arrivals, Door.SAMPLE, mail_import)


def remove_samples(owner: User) -> None:
    for mail_import in MailImport.objects.filter(owner=owner, door=Door.SAMPLE):
        remove_import(mail_import)
