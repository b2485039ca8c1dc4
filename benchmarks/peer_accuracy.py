"""bogofilter and CRM114 on each spam corpus, under the protocol of `evaluate`."""

from collections.abc import Iterator, Sequence

import numpy as np

from .harness.corpora import Corpus
from .harness.options import every_corpus
from .harness.sites import scratch_folder
from .harness.tables import print_table
from .peers import installed
from .peers.bogofilter import Bogofilter
from .peers.crm114 import Crm114


def run(corpora: Sequence[Corpus]) -> None:
    peers: dict[str, type[Bogofilter | Crm114]] = {}
    if installed("bogofilter"):
        peers["bogofilter"] = Bogofilter
    if installed("crm", "crm114"):
        peers["CRM114"] = Crm114
    corpora = [corpus for corpus in corpora if corpus.is_spam_or_ham]
    rows = ([name, *_figures(peer, corpora)] for name, peer in peers.items())
    print_table("Peers", ["(1-ROCA)%", *(corpus.name for corpus in corpora)], rows)


def _figures(peer: type[Bogofilter | Crm114], corpora: Sequence[Corpus]) -> Iterator[str]:
    for corpus in corpora:
        scores: dict[str, list[float]] = {"ham": [], "spam": []}
        with scratch_folder() as scratch:
            learner = peer(scratch)
            for entry in corpus.entries:
                scores[entry.label].append(learner.score_then_learn(entry.path.read_bytes(), entry.label))
        yield f"{misranked_percent(scores['ham'], scores['spam']):.3f}"


def misranked_percent(ham: Sequence[float], spam: Sequence[float]) -> float:
    """(1-ROCA)%: the share of pairs in which the ham scores above the spam, a tie counting half."""
    ranked = np.sort(spam)
    halves = np.searchsorted(ranked, ham, "left") + np.searchsorted(ranked, ham, "right")
    return float(50 * halves.sum() / (len(ham) * len(spam)))


if __name__ == "__main__":
    run(every_corpus(__doc__))
