"""Giving old lessons the tokens of today's tokeniser, without tilting the model.

A lesson whose message is deleted keeps its old tokens, and that is the lot of most spam. If all other lessons
were read again, each new token would be counted in good mail alone. So every class has the same share read.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

from django.db import transaction

from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Classifier

from ..core.batches import slices
from ..core.jobs import Steps
from ..core.locks import lock_classifier
from .reading import stored_tokens
from .trainer import Trainer

BATCH = 100


def rereading(classifier: Classifier) -> Steps:
    """The counts equal the lessons after every step, and the classes advance together."""
    for ids in slices(mixed_evenly(_chosen(classifier)), BATCH):
        lessons = classifier.lessons.filter(pk__among=ids).exclude(message=None)
        # Parsing takes longest, and needs no lock.
        tokens = stored_tokens(list(lessons.values_list("message_id", flat=True)))
        with transaction.atomic():
            locked = lock_classifier(classifier.pk)
            digests = dict(lessons.filter(message__among=tokens).values_list("digest", "message_id"))
            trainer = Trainer(locked, digests, tokens.values())
            for digest, message_id in digests.items():
                trainer.reread(digest, tokens[message_id])
            trainer.save()
        yield


def mixed_evenly(classes: Iterable[Sequence[int]]) -> list[int]:
    """All the ids, with each class spread over the whole in its own order."""
    way_through = {one: (at + 0.5) / len(ids) for ids in classes for at, one in enumerate(ids)}
    return sorted(way_through, key=lambda one: (way_through[one], one))


def _chosen(classifier: Classifier) -> list[list[int]]:
    """For each class, the ids of the lessons to read again, newest first."""
    current: dict[str, int] = defaultdict(int)
    readable: dict[str, list[int]] = defaultdict(list)
    sizes: dict[str, int] = defaultdict(int)
    lessons = classifier.lessons.order_by("-pk").values_list("pk", "label", "tokeniser_version", "message_id")
    for lesson_id, label, version, message_id in lessons:
        sizes[label] += 1
        if version == TOKENISER_VERSION:
            current[label] += 1
        elif message_id:
            readable[label].append(lesson_id)
    share = min(
        (Fraction(current[label] + len(readable[label]), size) for label, size in sizes.items()), default=0
    )
    return [readable[label][: max(round(share * size) - current[label], 0)] for label, size in sizes.items()]
