"""Checks that a classifier's counts equal the sum of its lessons."""

from collections import Counter

from mailfilter.models import Classifier
from mailfilter.models.snapshot import snapshot

from .reading import unpack
from .senders import miscounted_pairs


@snapshot()
def discrepancies(classifier_id: int) -> list[str]:
    """What differs, in words that name no token."""
    classifier = Classifier.objects.get(pk=classifier_id)
    cells: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    taught = classifier.lessons.filter(weight__gt=0).values_list("label", "weight", "tokens")
    for label, weight, packed in taught.iterator():
        tokens = unpack(packed)
        cells.update({(token, label): weight for token in tokens})
        totals[label] += weight * len(tokens)
    vocabulary_size = len({token for token, _ in cells})
    stored = classifier.token_counts.values_list("token", "label", "count").iterator()
    wrong = sum(cells.pop((token, label), 0) != count for token, label, count in stored) + len(cells)
    findings = {
        f"{wrong:,} token counts": wrong,
        "the class totals": Counter(classifier.totals) != totals,
        "the numbers of lessons": classifier.examples
        != Counter(classifier.lessons.values_list("label", flat=True)),
        "the vocabulary size": classifier.vocabulary_size != vocabulary_size,
        "the counts of senders": len(miscounted_pairs(classifier)),
    }
    return [name for name, differs in findings.items() if differs]
