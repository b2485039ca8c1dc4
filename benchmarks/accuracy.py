"""`evaluate` on every corpus: spam with all labels and with only mistakes learned, then folders."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tests.support.site import Site

from .harness.corpora import Corpus
from .harness.options import every_corpus
from .harness.sites import scratch_folder
from .harness.tables import print_table

FEEDBACK = {"all": "Learning every message", "mistakes": "Learning only mistakes and unsure mail"}
SPAM_COLUMNS = [
    "(1-ROCA)%",
    "95% interval",
    "Ham called spam",
    "Spam let through",
    "Unsure",
    "Wrong when 99% certain",
]


def run(corpora: Sequence[Corpus]) -> None:
    spam_corpora = [corpus for corpus in corpora if corpus.is_spam_or_ham]
    for feedback, title in FEEDBACK.items():
        rows = ([corpus.name, *_spam_figures(_evaluate(corpus, feedback))] for corpus in spam_corpora)
        print_table(title, ["", *SPAM_COLUMNS], rows)
    rows = (
        [corpus.name, *(_percent(_evaluate(corpus, feedback)["accuracy"]) for feedback in FEEDBACK)]
        for corpus in corpora
        if not {entry.label for entry in corpus.entries} <= {"spam", "ham"}
    )
    print_table("Right folder", ["", *FEEDBACK.values()], rows)


def _evaluate(corpus: Corpus, feedback: str) -> Any:
    with scratch_folder() as scratch:
        figures = json.loads(
            Site(scratch).run("evaluate", corpus.index, "--json", "--feedback", feedback).stdout
        )
    if figures["unreadable"]:
        raise RuntimeError(f"{figures['unreadable']:,} messages of {corpus.name} could not be read.")
    return figures


def _spam_figures(figures: Mapping[str, Any]) -> list[str]:
    low, high = figures["one_minus_roca_interval"]
    return [
        f"{figures['one_minus_roca_percent']:.3f}",
        f"{low:.3f} to {high:.3f}",
        *(
            _percent(figures["once_ready"][rate])
            for rate in ("ham_called_spam", "spam_let_through", "unsure")
        ),
        _percent(figures["wrong_when_certain"]),
    ]


def _percent(rate: Mapping[str, float | None]) -> str:
    return "none" if rate["percent"] is None else f"{rate['percent']:.2f}%"


if __name__ == "__main__":
    run(every_corpus(__doc__))
