"""Moves what is known of senders between the database and `mailfilter.senders`.

The counts equal the sum over the spam classifier's lessons and the user's sent mail. Lessons change them
under the classifier's lock and sent mail under the lock on the mail, and the two share no row.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from django.conf import settings
from django.db import connection, transaction

from mailfilter.models import Classifier, ClassifierKind, Entrance, Reading, SenderCount
from mailfilter.models.lookups import among
from mailfilter.senders import SENT, Facts, Known, keys_for, pairs_of
from mailfilter.senders.known import ENTRANCE, Pair

from ..core.batches import slices
from ..core.jobs import Steps
from ..core.locks import lock_classifier, lock_model_and_mail
from .reading import open_message, stored_facts

BATCH = 100
_TABLE = SenderCount._meta.db_table
# Plain SQL, as every delivery runs it.
_ROWS = (
    f'SELECT "key", "value", count FROM {_TABLE} WHERE classifier_id = '
    f"(SELECT id FROM {Classifier._meta.db_table} WHERE owner_id = %s AND kind = %s)"
)
_ENTRANCES = f"SELECT '{ENTRANCE}' || name, recent, 0 FROM {Entrance._meta.db_table} WHERE owner_id = %s"


def load_known(owner_id: int, facts: Iterable[Facts] | None = None) -> Known:
    """What bears on these messages, or on any, read in one query."""
    query, parameters = _ROWS, list[object]([owner_id, ClassifierKind.SPAM.value])
    if facts is not None:
        condition, keys = among(f'{_TABLE}."key"', set().union(*map(keys_for, facts)), connection.vendor)
        query, parameters = f"{_ROWS} AND {condition}", [*parameters, keys]
    with connection.cursor() as cursor:
        cursor.execute(f"{query} UNION ALL {_ENTRANCES}", [*parameters, owner_id])  # type: ignore[list-item]
        return Known(cursor.fetchall(), settings.AUTHSERV_IDS)


def save_entrances(owner_id: int, known: Known) -> None:
    """Nothing is written while an entrance's mail goes on as before."""
    recent = known.receivers.recent
    rows = [
        Entrance(owner_id=owner_id, name=name, recent=" ".join(recent[name]))
        for name in known.receivers.changed
    ]
    Entrance.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["owner", "name"], update_fields=["recent"]
    )


def add_pairs(classifier_id: int, changes: Counter[Pair]) -> None:
    rows = [(classifier_id, key, value, count) for (key, value), count in changes.items() if count]
    if not rows:
        return
    with connection.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO {_TABLE} (classifier_id, "key", "value", count) VALUES (%s, %s, %s, %s) '
            f'ON CONFLICT (classifier_id, "key", "value") '
            f"DO UPDATE SET count = {_TABLE}.count + excluded.count",
            rows,
        )
    if lowered := {key for _, key, _, count in rows if count < 0}:
        SenderCount.objects.filter(classifier_id=classifier_id, key__among=lowered, count__lte=0).delete()


def count_sent(owner_id: int, message_ids: Collection[int], *, is_sent: bool) -> None:
    """Add what these messages show as sent mail, or take it back. The caller holds the lock on the mail."""
    changes: Counter[Pair] = Counter()
    readings = Reading.objects.filter(pk__among=message_ids)
    for message_id, counted in list(readings.values_list("pk", "sent_facts")):
        packed = Facts.of(open_message(message_id), is_sent=True).pack() if is_sent else ""
        changes.subtract(pairs_of(Facts.unpack(counted), SENT))
        changes.update(pairs_of(Facts.unpack(packed), SENT))
        Reading.objects.filter(pk=message_id).update(sent_facts=packed)
    add_pairs(Classifier.objects.get(owner_id=owner_id, kind=ClassifierKind.SPAM).pk, changes)


def miscounted_pairs(classifier: Classifier) -> Counter[Pair]:
    """What would have to be added to make the counts right. Exact only under both locks, or in a snapshot."""
    if classifier.kind != ClassifierKind.SPAM:
        return Counter()
    missing: Counter[Pair] = Counter()
    for label, packed in classifier.lessons.exclude(facts="").values_list("label", "facts").iterator():
        missing.update(pairs_of(Facts.unpack(packed), label))
    sent = Reading.objects.filter(message__owner_id=classifier.owner_id, message__is_sent=True)
    for packed in sent.values_list("sent_facts", flat=True).iterator():
        missing.update(pairs_of(Facts.unpack(packed), SENT))
    for key, value, count in classifier.sender_counts.values_list("key", "value", "count").iterator():
        missing[key, value] -= count
    return Counter({pair: count for pair, count in missing.items() if count})


def recounting_senders(classifier: Classifier) -> Steps:
    """Give facts to the lessons that an earlier release stored without them, then mend the counts."""
    if classifier.kind != ClassifierKind.SPAM:
        return
    bare = classifier.lessons.filter(facts="").exclude(message=None)
    for message_ids in slices(list(bare.order_by("-pk").values_list("message_id", flat=True)), BATCH):
        facts = stored_facts(message_ids)
        with transaction.atomic():
            lock_classifier(classifier.pk)
            changes: Counter[Pair] = Counter()
            for pk, message_id, label in list(
                bare.filter(message__among=facts).values_list("pk", "message_id", "label")
            ):
                classifier.lessons.filter(pk=pk).update(facts=facts[message_id].pack())
                changes.update(pairs_of(facts[message_id], label))
            add_pairs(classifier.pk, changes)
        yield
    # They are nearly always right, and finding that out needs no lock.
    if miscounted_pairs(classifier):
        with transaction.atomic():
            lock_model_and_mail(classifier.owner_id)
            add_pairs(classifier.pk, miscounted_pairs(classifier))
