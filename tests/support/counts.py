from collections import Counter

from mailfilter.models import Classifier
from mailfilter.triage.classifier.reading import unpack
from mailfilter.triage.classifier.senders import miscounted_pairs


def stored_counts(owner, kind="spam"):
    rows = Classifier.objects.get(owner=owner, kind=kind).token_counts
    return {(token, label): count for token, label, count in rows.values_list("token", "label", "count")}


def assert_counts_equal_lessons(owner):
    for classifier in owner.classifiers.all():
        cells, totals, examples = Counter(), Counter(), Counter()
        for lesson in classifier.lessons.all():
            examples[lesson.label] += 1
            for token in unpack(lesson.tokens):
                cells[token, lesson.label] += lesson.weight
                totals[lesson.label] += lesson.weight
        assert stored_counts(owner, classifier.kind) == +cells
        assert +Counter(classifier.totals) == +totals
        assert not miscounted_pairs(classifier)
        assert classifier.examples == examples
        assert classifier.vocabulary_size == len({token for token, _ in +cells})
