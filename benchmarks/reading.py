"""Parsing and tokenising today's mail, most of it HTML, beside bogofilter's scoring of it."""

from collections.abc import Callable

from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import tokenise

from .harness.corpora import Corpus, corpora_in
from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder
from .harness.tables import print_speeds
from .peers import installed
from .peers.bogofilter import Bogofilter

MODERN = ("home-2025", "campaigns-2019")


def run(options: SpeedOptions) -> None:
    for corpus in corpora_in(options.corpus.index.parent.parent):
        if corpus.name in MODERN or corpus == options.corpus:
            _compare(corpus, options.rounds)


def _compare(corpus: Corpus, rounds: int) -> None:
    def read_all() -> None:
        for path in corpus.paths():
            tokenise(parse_message(path.read_bytes(), read_past_limits=True))

    with scratch_folder() as scratch:
        jobs: dict[str, Callable[[], object]] = {"mailfilter": read_all}
        if installed("bogofilter"):
            bogofilter = Bogofilter(scratch)
            bogofilter.learn_all(corpus)
            jobs["bogofilter"] = lambda: bogofilter.score_all(corpus)
        print_speeds(f"Reading {corpus.name}", median_seconds(jobs, rounds), len(corpus.entries))


if __name__ == "__main__":
    run(speed_options(__doc__))
