from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.db.models import Q

from mailfilter.bayes import TokenCounts
from mailfilter.models import Action, Feedback, Lesson, Message, Place, Source, Step
from mailfilter.senders import SENT

from ..core.batches import digests_in
from ..core.jobs import Steps
from ..core.locks import lock_mail, lock_model_and_mail
from ..core.turns import in_shares, take_turns
from .counts import save_counts
from .shared.outbox import note_everything
from .trainer import Trainer


def reset_model(owner: User) -> None:
    """Forget every label and its history. Mail, folders, rules and settings stay as they are."""
    digests = digests_in(
        Lesson.objects.filter(classifier__owner=owner),
        Message.objects.filter(owner=owner),
        Feedback.objects.filter(classifier__owner=owner),
        Step.objects.filter(action__owner=owner),
    )

    def forget(some: Sequence[str]) -> None:
        forget_digests(owner.pk, some)
        _unlabel(owner, Q(digest__among=some))

    def steps() -> Steps:
        yield from in_shares(digests, forget)
        _empty(owner)
        _unlabel(owner, Q())  # what has come meanwhile

    take_turns(owner.pk, steps())


def forget_digests(owner_id: int, digests: Collection[str]) -> None:
    """Unlearn them, and drop their feedback and steps. It locks the model and the mail."""
    for classifier in lock_model_and_mail(owner_id).values():
        Trainer.forget_all(classifier, digests)
        classifier.feedback.filter(digest__among=digests).delete()
    Step.objects.filter(action__owner_id=owner_id, digest__among=digests).delete()


def _empty(owner: User) -> None:
    for classifier in lock_model_and_mail(owner.pk).values():
        classifier.token_counts.all().delete()
        classifier.sender_counts.exclude(key__startswith=f"{SENT}:").delete()
        classifier.lessons.all().delete()
        classifier.feedback.all().delete()
        save_counts(classifier, TokenCounts(), [])
    note_everything(owner.pk)
    Action.objects.filter(owner=owner).delete()


def _unlabel(owner: User, which: Q) -> None:
    # Or removing one import would bring back the labels of another.
    Source.objects.filter(which, owner=owner).exclude(label="").update(label="")
    messages = Message.objects.filter(which, owner=owner)
    # Otherwise the emptied model would move unread spam out of Spam, and out of Junk on a server.
    messages.filter(is_placed=False).exclude(place=Place.UNSURE).update(is_placed=True)
    labelled = messages.exclude(label="", folder_label="")
    labelled.update(label="", folder_label="", change=lock_mail(owner.pk))
