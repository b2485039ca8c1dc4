"""Who labels mail the other way from the rest. Only counts come out."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import F

from mailfilter.bayes.advisers import FEWEST_USERS
from mailfilter.models import SharedCount, SharedPart, Sharer

TOKENS_COMPARED = 300
"""Those that the most users have, so that the work is bounded and no rare word shows in a count."""
CLEAR_LEAN = 2
"""A user's token leans to a class if it is this many times as common there."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    compared: int = 0
    """Tokens on which both the user and most of the others lean one way."""
    opposed: int = 0

    @property
    def share(self) -> float:
        return self.opposed / self.compared if self.compared else 0.0


def disagreements() -> dict[int, Disagreement]:
    """By user id. Each user has one vote, or a large import would make everyone else the odd one out."""
    compared: Counter[int] = Counter()
    opposed: Counter[int] = Counter()
    for votes in _votes().values():
        balance = sum(votes.values())
        for owner_id, vote in votes.items():
            if len(votes) > FEWEST_USERS and (rest := balance - vote):
                compared[owner_id] += 1
                opposed[owner_id] += rest * vote < 0
    return {owner_id: Disagreement(number, opposed[owner_id]) for owner_id, number in compared.items()}


def _votes() -> dict[str, dict[int, int]]:
    """By token and user: 1 for spam, and -1 for good mail."""
    commonest = SharedCount.objects.filter(users__gt=FEWEST_USERS, spam__gt=0).order_by(
        "-users", (F("spam") + F("ham")).desc(), "token"
    )
    tokens = list(commonest.values_list("token", flat=True)[:TOKENS_COMPARED])
    votes: dict[str, dict[int, int]] = defaultdict(dict)
    totals = {
        pk: (spam, ham) for pk, spam, ham in Sharer.objects.values_list("pk", "spam_total", "ham_total")
    }
    # Naming the owners lets the primary key serve.
    parts = SharedPart.objects.filter(owner_id__among=totals, token__among=tokens)
    for owner_id, token, spam, ham in parts.values_list("owner_id", "token", "spam", "ham"):
        spam_total, ham_total = totals[owner_id]
        in_spam, in_ham = spam / (spam_total + 1), ham / (ham_total + 1)
        if vote := (in_spam > CLEAR_LEAN * in_ham) - (in_ham > CLEAR_LEAN * in_spam):
            votes[token][owner_id] = vote
    return votes
