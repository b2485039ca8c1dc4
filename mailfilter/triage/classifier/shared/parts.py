"""Bringing one user's part of the shared counts into line with their own counts."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import F

from mailfilter import policy
from mailfilter.bayes.advisers import FEWEST_USERS, MAJORITY
from mailfilter.models import Classifier, Door, SharedCount, SharedModel, SharedPart, Sharer

from ..reading import unpack

Counts = tuple[int, int]
"""In spam and in good mail."""

NOTHING = (0, 0)
SPAMMY = 4
"""A token is a campaign's if it is counted this many times as often in spam."""
_PARTS, _COUNTS = SharedPart._meta.db_table, SharedCount._meta.db_table


@dataclass(slots=True)
class Reports:
    """A campaign's tokens that several users have, and that one has now counted more, or less, as spam."""

    made: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)


def due_part(
    classifier: Classifier | None, tokens: Collection[str] | None
) -> tuple[dict[str, Counts], Counts]:
    """The counts that a user should be sharing, of these tokens or of all, and their numbers of labels."""
    if classifier is None or not _is_sharing(classifier):
        return {}, NOTHING
    rows = (
        classifier.token_counts.all()
        if tokens is None
        else classifier.token_counts.filter(token__among=tokens)
    )
    cells = Counter(
        {(token, label): count for token, label, count in rows.values_list("token", "label", "count")}
    )
    labels = Counter(classifier.examples)
    samples = classifier.lessons.filter(mail_import__in=classifier.owner.imports.filter(door=Door.SAMPLE))
    for label, weight, packed in samples.values_list("label", "weight", "tokens"):
        cells.subtract({(token, label): weight for token in unpack(packed)})
        labels[label] -= 1
    cells = +cells
    counts = {token: (cells[token, policy.SPAM], cells[token, policy.HAM]) for token, _label in cells}
    return counts, (labels[policy.SPAM], labels[policy.HAM])


def publish(
    site: SharedModel, owner_id: int, classifier: Classifier | None, tokens: Collection[str]
) -> Reports:
    """The caller holds the locks on the classifier and on `site`."""
    due, labels = due_part(classifier if site.is_on else None, tokens)
    parts = SharedPart.objects.filter(owner_id=owner_id, token__among=tokens).values_list(
        "token", "spam", "ham"
    )
    shared = {token: (spam, ham) for token, spam, ham in parts}
    changed = [token for token in due.keys() | shared.keys() if due.get(token) != shared.get(token)]
    rows = {row[0]: row[1:] for row in SharedCount.objects.filter(token__among=changed).values_list()}
    totals: dict[int, list[int]] = defaultdict(lambda: [0, 0])
    written, reports = [], Reports()
    for token in changed:
        old, new = shared.get(token, NOTHING), due.get(token, NOTHING)
        spam, ham, users, id_sum = rows.get(token, (0, 0, 0, 0))
        joined = any(new) - any(old)
        others, others_id = (spam - old[0], ham - old[1]), id_sum - owner_id * any(old)
        was_common, is_common = users >= FEWEST_USERS, users + joined >= FEWEST_USERS
        for column in (0, 1):
            totals[owner_id][column] += new[column] * is_common - old[column] * was_common
            if was_common != is_common:
                totals[others_id][column] += others[column] * (is_common - was_common)
        written.append(
            (token, others[0] + new[0], others[1] + new[1], users + joined, id_sum + owner_id * joined)
        )
        if new[0] != old[0] and others[0] and others[0] + max(new[0], old[0]) >= SPAMMY * ham:
            (reports.made if new[0] > old[0] else reports.withdrawn).append(token)
    _write(owner_id, changed, due, written)
    growth = sum(map(sum, due.values())) - sum(map(sum, shared.values()))
    _add_sums(site, owner_id, labels, growth, totals)
    return reports


def _is_sharing(classifier: Classifier) -> bool:
    profile = classifier.owner.profile
    is_kept_out = profile.is_left_out or profile.is_contrary or profile.deletion_began_at
    return profile.shares_learning and not is_kept_out


def _write(
    owner_id: int, changed: list[str], due: dict[str, Counts], counts: list[tuple[str, int, int, int, int]]
) -> None:
    SharedPart.objects.filter(owner_id=owner_id, token__among=changed).delete()
    SharedCount.objects.filter(token__among=changed).delete()
    # Plain SQL, because building a model instance for each row costs more than writing it.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {_PARTS} (owner_id, token, spam, ham) VALUES (%s, %s, %s, %s)",
            [(owner_id, token, *due[token]) for token in changed if token in due],
        )
        cursor.executemany(
            f"INSERT INTO {_COUNTS} (token, spam, ham, users, id_sum) VALUES (%s, %s, %s, %s, %s)",
            [row for row in counts if row[3]],
        )


def _add_sums(
    site: SharedModel, owner_id: int, labels: Counts, growth: int, totals: dict[int, list[int]]
) -> None:
    sharer, _is_new = Sharer.objects.get_or_create(owner_id=owner_id)
    site.spam_labels += labels[0] - sharer.spam_labels
    site.ham_labels += labels[1] - sharer.ham_labels
    Sharer.objects.filter(pk=owner_id).update(
        spam_labels=labels[0], ham_labels=labels[1], size=F("size") + growth
    )
    for user_id, (spam, ham) in totals.items():
        Sharer.objects.filter(pk=user_id).update(
            spam_total=F("spam_total") + spam, ham_total=F("ham_total") + ham
        )
        site.spam_total += spam
        site.ham_total += ham
    Sharer.objects.filter(pk=owner_id, size=0, spam_labels=0, ham_labels=0).delete()
    # A majority, beside the largest and the user whose mail is judged.
    largest = Sharer.objects.filter(size__gt=0).order_by("-size", "pk")[: MAJORITY + 2]
    site.largest = list(largest.values_list("pk", "size", "spam_total", "ham_total"))
    site.version += 1
    site.save()
