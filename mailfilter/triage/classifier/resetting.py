from django.contrib.auth.models import User
from django.db import transaction

from mailfilter.bayes import TokenCounts
from mailfilter.models import Action, Message, Place, Source
from mailfilter.senders import SENT

from ..core.locks import lock_mail, lock_model_and_mail
from .counts import save_counts
from .shared.outbox import note_everything


@transaction.atomic
def reset_model(owner: User) -> None:
    """Forget every label and its history. Mail, folders, rules and settings stay as they are."""
    for classifier in lock_model_and_mail(owner.pk).values():
        classifier.token_counts.all().delete()
        classifier.sender_counts.exclude(key__startswith=f"{SENT}:").delete()
        classifier.lessons.all().delete()
        classifier.dictionaries.all().delete()
        classifier.feedback.all().delete()
        save_counts(classifier, TokenCounts(), [])
    note_everything(owner.pk)
    Action.objects.filter(owner=owner).delete()
    # Or removing one import would bring back the labels of another.
    Source.objects.filter(owner=owner).exclude(label="").update(label="")
    # Otherwise the emptied model would move unread spam out of Spam, and out of Junk on a server.
    Message.objects.filter(owner=owner, is_placed=False).exclude(place=Place.UNSURE).update(is_placed=True)
    labelled = Message.objects.filter(owner=owner).exclude(label="", folder_label="")
    labelled.update(label="", folder_label="", change=lock_mail(owner.pk))
