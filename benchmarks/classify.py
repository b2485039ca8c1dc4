"""`classify` as a whole process, beside `bogofilter -b`. Both have learned the corpus."""

from collections.abc import Callable, Sized

from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder, trained_user
from .harness.tables import print_speeds
from .peers import installed
from .peers.bogofilter import Bogofilter


def run(options: SpeedOptions) -> None:
    corpus = options.corpus

    def expect_all(verdicts: Sized) -> None:
        if len(verdicts) != len(corpus.entries):
            raise RuntimeError(f"{len(verdicts):,} verdicts came for {len(corpus.entries):,} messages.")

    with scratch_folder() as scratch:
        user = trained_user(scratch, corpus)
        command = ["classify", user.name, "--index", corpus.index]
        jobs: dict[str, Callable[[], None]] = {
            "mailfilter": lambda: expect_all(user.site.run(*command).stdout.splitlines())
        }
        if installed("bogofilter"):
            bogofilter = Bogofilter(scratch)
            bogofilter.learn_all(corpus)
            jobs["bogofilter"] = lambda: expect_all(bogofilter.score_all(corpus))
        print_speeds(f"Classifying {corpus.name}", median_seconds(jobs, options.rounds), len(corpus.entries))


if __name__ == "__main__":
    run(speed_options(__doc__))
