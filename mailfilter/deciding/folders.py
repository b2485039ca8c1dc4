"""Which folder a message is for, if any, and how sure that is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mailfilter import policy
from mailfilter.bayes import NONE_OF_THESE, Explanation, FilingMultinomial

if TYPE_CHECKING:
    from mailfilter.models import Folder


@dataclass(frozen=True, slots=True)
class FolderChoice:
    """The best class and its rival. A folder of None stands for staying in the Inbox."""

    folder: "Folder | None"
    runner_up: "Folder | None"
    explanation: Explanation
    """Against the runner-up, or against none of these if that is what holds the best class back."""
    is_suggested: bool
    is_sure: bool

    @property
    def is_against_none(self) -> bool:
        return self.explanation.against == NONE_OF_THESE


@dataclass(frozen=True, slots=True)
class Filing:
    """How a user has filed mail."""

    model: FilingMultinomial
    folders: Mapping[str, "Folder"]
    """By class. Any other class stays in the Inbox."""
    senders_in: Callable[[str], Mapping[str, int]]
    """Counts a class's messages by who sent them."""
    files_when_sure: bool = False

    def choose(self, tokens: Sequence[str], sender: str) -> FolderChoice | None:
        """None if there is nothing to compare."""
        model = self.model
        ranking = [label for label, _score in model.ranking(tokens)]
        if not any(label in self.folders for label in ranking):
            return None
        best = ranking[0]
        rivals = []
        if len(ranking) > 1:
            explanation = model.explain(tokens, best, ranking[1])
            if best not in self.folders:
                return self._choice(explanation, lead=0)
            # Recent filing may choose between folders, but is no reason to take mail out of the Inbox.
            rivals.append((explanation, explanation.log_odds - max(explanation.prior, 0)))
        against_none = model.explain_against_none(tokens, best, sender, self.senders_in(best))
        if not rivals or against_none.log_odds <= policy.FOLDER_SURE_LEAD:
            rivals.append((against_none, against_none.log_odds))
        return self._choice(*min(rivals, key=lambda rival: rival[1]))

    def _choice(self, explanation: Explanation, lead: float) -> FolderChoice:
        is_well_known = self.model.counts.examples_of(explanation.label) >= policy.FOLDER_LABELS_NEEDED
        return FolderChoice(
            self.folders.get(explanation.label),
            self.folders.get(explanation.against),
            explanation,
            is_suggested=lead > policy.FOLDER_SUGGESTION_LEAD,
            is_sure=is_well_known and lead > policy.FOLDER_SURE_LEAD,
        )
