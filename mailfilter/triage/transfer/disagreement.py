"""Whether the model that an import built contradicts the import's own labels."""

from typing import TypedDict

from mailfilter.models import Label, MailImport, Message

from ..classifier.explaining import decide_again

CHECKED = 100
"""The most messages of each label that are judged. They are spread over the whole import."""
BAD_SHARE = 0.1
FEWEST_CONTRADICTED = 3


class Disagreement(TypedDict):
    label: str
    checked: int
    contradicted: int


def find_disagreement(mail_import: MailImport) -> Disagreement | None:
    """Good mail is looked at first, as calling it spam is the worse error."""
    for label, wrong_sign in ((Label.HAM, 1), (Label.SPAM, -1)):
        digests = mail_import.sources.filter(label=label).values("digest")
        labelled = Message.objects.filter(owner_id=mail_import.owner_id, digest__in=digests, label=label)
        ids = sorted(labelled.values_list("pk", flat=True))
        sample = Message.objects.filter(pk__among=ids[:: len(ids) // CHECKED + 1])
        decisions = decide_again(mail_import.owner_id, list(sample)).values()
        contradicted = sum(
            decision.verdict != label and decision.log_odds * wrong_sign > 0 for decision in decisions
        )
        if contradicted >= max(FEWEST_CONTRADICTED, BAD_SHARE * len(decisions)):
            return Disagreement(label=label, checked=len(decisions), contradicted=contradicted)
    return None
