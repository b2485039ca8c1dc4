"""Checks that the shared model equals the sum of what its users should be sharing."""

from django.db.models import Count, Exists, OuterRef, Sum

from mailfilter.bayes.advisers import FEWEST_USERS
from mailfilter.models import (
    Classifier,
    ClassifierKind,
    SharedChange,
    SharedCount,
    SharedModel,
    SharedPart,
    Sharer,
)
from mailfilter.models.snapshot import snapshot

from .colleagues import SUMS, is_on
from .parts import NOTHING, due_part


def shared_discrepancies() -> list[str]:
    """What differs, in words that name no token. A part with changes waiting is passed over."""
    ids = Classifier.objects.filter(kind=ClassifierKind.SPAM).values_list("pk", flat=True)
    wrong = sum(map(_is_part_wrong, ids))
    return [f"the parts of {wrong:,} users"] * bool(wrong) + _wrong_sums()


@snapshot()
def _is_part_wrong(classifier_id: int) -> bool:
    classifier = Classifier.objects.get(pk=classifier_id)
    due = due_part(classifier if is_on() else None, None)
    parts = SharedPart.objects.filter(owner_id=classifier.owner_id).values_list("token", "spam", "ham")
    labels = Sharer.objects.filter(pk=classifier.owner_id).values_list("spam_labels", "ham_labels").first()
    is_equal = due == ({token: (spam, ham) for token, spam, ham in parts}, labels or NOTHING)
    return not is_equal and not SharedChange.objects.filter(owner_id=classifier.owner_id).exists()


@snapshot()
def _wrong_sums() -> list[str]:
    site = SharedModel.objects.first() or SharedModel()
    of_parts = SharedPart.objects.values_list("token").annotate(
        in_spam=Sum("spam"), in_ham=Sum("ham"), holders=Count("token"), ids=Sum("owner_id")
    )
    stored = SharedCount.objects.values_list("token", "spam", "ham", "users", "id_sum")
    common = SharedPart.objects.filter(
        Exists(SharedCount.objects.filter(token=OuterRef("token"), users__gte=FEWEST_USERS))
    )
    totals = common.values_list("owner_id").annotate(in_spam=Sum("spam"), in_ham=Sum("ham"))
    sizes = SharedPart.objects.values_list("owner_id").annotate(size=Sum("spam") + Sum("ham"))
    sharers = Sharer.objects.all()
    findings = {
        "the site's counts": stored.difference(of_parts).exists() or stored.count() != of_parts.count(),
        "the users' totals": set(totals)
        != set(sharers.exclude(spam_total=0, ham_total=0).values_list("pk", "spam_total", "ham_total"))
        or set(sizes) != set(sharers.exclude(size=0).values_list("pk", "size")),
        "the site's totals": any(
            getattr(site, name) != sum(getattr(one, name) for one in sharers) for name in SUMS
        ),
    }
    return [name for name, differs in findings.items() if differs]
