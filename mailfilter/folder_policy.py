"""Which folder a message is for, if any, and how sure that is. It needs no Django."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

from . import policy
from .bayes import Explanation, FilingMultinomial


@dataclass(frozen=True, slots=True)
class FolderDecision:
    explanation: Explanation
    """The best class against the runner-up, or against none of these if that is what holds it back."""
    is_suggested: bool
    is_sure: bool


def decide_folder(
    model: FilingMultinomial,
    tokens: Sequence[str],
    sender: str,
    folders: Container[str],
    senders_in: Callable[[str], Mapping[str, int]],
) -> FolderDecision | None:
    """A class that is not in `folders` stays in the Inbox. None if there is nothing to compare."""
    ranking = [label for label, _score in model.ranking(tokens)]
    if not any(label in folders for label in ranking):
        return None
    best = ranking[0]
    rivals = []
    if len(ranking) > 1:
        explanation = model.explain(tokens, best, ranking[1])
        if best not in folders:
            return FolderDecision(explanation, is_suggested=False, is_sure=False)
        # Recent filing may choose between folders, but is no reason to take mail out of the Inbox.
        rivals.append((explanation.log_odds - max(explanation.prior, 0), explanation))
    against_none = model.explain_against_none(tokens, best, sender, senders_in(best))
    if not rivals or against_none.log_odds <= policy.FOLDER_SURE_LEAD:
        rivals.append((against_none.log_odds, against_none))
    lead, explanation = min(rivals, key=lambda rival: rival[0])
    is_well_known = model.counts.examples_of(best) >= policy.FOLDER_LABELS_NEEDED
    is_sure = is_well_known and lead > policy.FOLDER_SURE_LEAD
    return FolderDecision(explanation, lead > policy.FOLDER_SUGGESTION_LEAD, is_sure)
