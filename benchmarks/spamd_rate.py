"""Our spamd beside SpamAssassin's with Bayes alone, through `spamc`. Both have learned the same sample."""

import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from tests.support.services import free_port

from .harness.corpora import Corpus
from .harness.measuring import median_seconds
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder, trained_user
from .harness.tables import print_speeds
from .peers import installed
from .peers.spamassassin import running_spamassassin

LESSONS_A_LABEL = 300
"""SpamAssassin's Bayes says nothing until it has learned 200 of each."""
MESSAGES = 200


def run(options: SpeedOptions) -> None:
    if not installed("spamc"):
        return
    with scratch_folder() as scratch, ExitStack() as servers:
        learned, unseen = _split(options.corpus, scratch / "mail")
        messages, *timed = unseen.samples(options.rounds + 1, MESSAGES)
        user = trained_user(scratch, learned)
        ports = {"mailfilter": free_port()}
        user.site.serve_arguments = ("--spamd-port", ports["mailfilter"])
        servers.enter_context(user.site)
        if installed("spamd") and installed("sa-learn", "spamassassin"):
            lessons = {label: scratch / "mail" / label for label in ("spam", "ham")}
            ports["SpamAssassin"] = servers.enter_context(running_spamassassin(lessons))
        # An untimed round warms each server up, and shows that it is really classifying.
        symbols = {name: Counter(_ask(port, user.name, messages)) for name, port in ports.items()}
        jobs = {name: _asking_in_turn(port, user.name, timed) for name, port in ports.items()}
        print_speeds(f"spamc -y, {options.corpus.name}", median_seconds(jobs, options.rounds), len(messages))
        for name, counts in symbols.items():
            print(f"\n{name}:", ", ".join(f"{symbol or 'none'} {n}" for symbol, n in counts.most_common()))


def _split(corpus: Corpus, folder: Path) -> tuple[Corpus, Corpus]:
    """An even sample to learn from, and the rest, copied to `spam`, `ham` and `unseen` under `folder`."""
    chosen: set[Path] = set()
    for label in ("spam", "ham"):
        paths = corpus.paths(label)
        chosen.update(paths[step * len(paths) // LESSONS_A_LABEL] for step in range(LESSONS_A_LABEL))
    for name in ("spam", "ham", "unseen"):
        (folder / name).mkdir(parents=True)
    learned: list[str] = []
    unseen: list[str] = []
    for number, entry in enumerate(corpus.entries):
        subfolder, lines = (entry.label, learned) if entry.path in chosen else ("unseen", unseen)
        (folder / subfolder / str(number)).write_bytes(entry.path.read_bytes())
        lines.append(f"{entry.label} {subfolder}/{number}\n")
    (folder / "learned-index").write_text("".join(learned))
    (folder / "unseen-index").write_text("".join(unseen))
    return Corpus(folder / "learned-index"), Corpus(folder / "unseen-index")


def _ask(port: int, user: str, messages: Sequence[bytes]) -> list[str]:
    # Without -x spamc would hide a failure, and without -s it would skip large messages.
    command = ["spamc", "-y", "-x", "-s", "50000000", "-d", "127.0.0.1", "-p", str(port), "-u", user]
    return [
        subprocess.run(command, input=raw, stdout=subprocess.PIPE, check=True).stdout.decode().strip()
        for raw in messages
    ]


def _asking_in_turn(port: int, user: str, samples: Sequence[Sequence[bytes]]) -> Callable[[], object]:
    remaining = iter(samples)
    return lambda: _ask(port, user, next(remaining))


if __name__ == "__main__":
    run(speed_options(__doc__))
