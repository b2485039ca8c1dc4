"""Runs inside a site's Django shell, to give its mail a past."""

import random
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from mailfilter import policy
from mailfilter.models import ClassifierKind, Door, Feedback, Message, Tally
from mailfilter.models.oversight import SCORE_RANGE


def spread_over_a_year(username: str) -> None:
    """Replace the tallies and feedback: each message gets a day, a score and a label. 2% are corrections."""
    owner = User.objects.get(username=username)
    classifier = owner.classifiers.get(kind=ClassifierKind.SPAM)
    chance, now = random.Random(0), timezone.now()
    tallies: dict[tuple[int, int], Tally] = {}
    feedback = []
    for message_id in Message.objects.order_by("pk").values_list("pk", flat=True):
        ago, score = chance.randrange(365), chance.randrange(-SCORE_RANGE, SCORE_RANGE)
        moment, verdict = now - timedelta(days=ago), policy.verdict_for(score)
        new = Tally(owner=owner, day=moment.date(), verdict=verdict, score=score)
        tallies.setdefault((ago, score), new).count += 1
        is_spam = (score > 0) != (chance.random() < 0.02)
        feedback.append(
            Feedback(
                classifier=classifier,
                message_id=message_id,
                digest=chance.randbytes(32).hex(),
                label=policy.SPAM if is_spam else policy.HAM,
                verdict=verdict,
                door=Door.WEB,
                created_at=moment,
                learned_at=moment,
            )
        )
    Tally.objects.all().delete()
    Tally.objects.bulk_create(tallies.values())
    Feedback.objects.all().delete()
    Feedback.objects.bulk_create(sorted(feedback, key=lambda entry: entry.created_at))
