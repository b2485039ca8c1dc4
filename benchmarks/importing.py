"""`import_mail --index` into an empty SQLite database, beside bogofilter's bulk learning, and its size."""

from collections.abc import Callable

from .harness.measuring import median_seconds, peak_megabytes
from .harness.options import SpeedOptions, speed_options
from .harness.sites import copy_of, new_user, scratch_folder
from .harness.tables import print_speeds
from .peers import installed
from .peers.bogofilter import Bogofilter


def run(options: SpeedOptions) -> None:
    corpus = options.corpus
    with scratch_folder() as scratch:
        user = new_user(scratch)
        empty_sites = [copy_of(user).site for _ in range(options.rounds)]
        command = ["import_mail", user.name, "--index", corpus.index]
        jobs: dict[str, Callable[[], object]] = {"mailfilter": lambda: empty_sites.pop().run(*command)}
        if installed("bogofilter"):
            jobs["bogofilter"] = lambda: Bogofilter(scratch).learn_all(corpus)
        print_speeds(f"Importing {corpus.name}", median_seconds(jobs, options.rounds), len(corpus.entries))
        print(f"\nPeak memory of mailfilter: {peak_megabytes(user.site.spawn(*command)):.0f} MB")
        stored = sum(file.stat().st_size for file in user.site.folder.rglob("mailfilter.sqlite3*"))
        mail = sum(path.stat().st_size for path in corpus.paths())
        print(f"Database: {stored / 1e6:.1f} MB, {stored / mail:.2f} times the mail's {mail / 1e6:.1f} MB")


if __name__ == "__main__":
    run(speed_options(__doc__))
