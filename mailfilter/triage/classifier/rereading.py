"""Giving old lessons the tokens of today's tokeniser, without tilting the model.

A lesson whose message is deleted keeps its old tokens, and that is the lot of most spam. If all other lessons
were read again, each new token would be counted in good mail alone. So every class has the same share read.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

from django.db import transaction

from mailfilter.bayes.kinds import FORM
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.mail.tokens.kinds import form_token, language_tokens
from mailfilter.models import Classifier

from ..core.batches import slices
from ..core.jobs import Steps
from ..core.locks import lock_classifier
from .reading import leave_tokens_to, stored_facts, stored_tokens, unpack
from .senders import load_known
from .trainer import Trainer

BATCH = 100


def rereading(classifier: Classifier) -> Steps:
    """The counts equal the lessons after every step, and the classes advance together."""
    for ids in slices(mixed_evenly(_chosen(classifier)), BATCH):
        lessons = classifier.lessons.filter(pk__among=ids).exclude(message=None)
        # Parsing takes longest, and needs no lock.
        tokens = stored_tokens(list(lessons.values_list("message_id", flat=True)))
        known = load_known(classifier.owner_id, stored_facts(tokens).values())
        with transaction.atomic():
            locked = lock_classifier(classifier.pk)
            digests = dict(lessons.filter(message__among=tokens).values_list("digest", "message_id"))
            trainer = Trainer(locked, digests, tokens.values(), known)
            for digest, message_id in digests.items():
                trainer.reread(digest, tokens[message_id])
            trainer.save()
            leave_tokens_to(lessons)
        yield
    yield from _naming_kinds(classifier)


def _naming_kinds(classifier: Classifier) -> Steps:
    """Lessons that keep old tokens get their kinds from those, or a kind could seem met in one class only."""
    old = classifier.lessons.filter(tokeniser_version__lt=TOKENISER_VERSION)
    for ids in slices(list(old.order_by("pk").values_list("pk", flat=True)), BATCH):
        with transaction.atomic():
            locked = lock_classifier(classifier.pk)
            missing = {
                digest: [form_token(tokens), *language_tokens(token for token in tokens if ":" not in token)]
                for digest, packed in old.filter(pk__among=ids).values_list("digest", "tokens")
                if f"\n{FORM}" not in f"\n{packed}" and (tokens := unpack(packed))
            }
            trainer = Trainer(locked, missing, missing.values())
            for digest, tokens in missing.items():
                trainer.add_tokens(digest, tokens)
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
