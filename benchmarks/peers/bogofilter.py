import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.harness.corpora import Corpus

LEARN = {"spam": "-s", "ham": "-n"}
ERROR = 3  # Lower exit codes are verdicts.


class Bogofilter:
    """A new word list, under the built-in settings."""

    def __init__(self, scratch: Path) -> None:
        self.command = ["bogofilter", "-C", "-d", mkdtemp(dir=scratch)]
        self.is_empty = True

    def score_then_learn(self, raw: bytes, label: str) -> float:
        score = 0.5 if self.is_empty else float(self._run("-TT", given=raw))
        self._run(LEARN[label], given=raw)
        self.is_empty = False
        return score

    def learn_all(self, corpus: Corpus) -> None:
        for label, option in LEARN.items():
            self._run(option, "-b", given=_lines(corpus.paths(label)))
        self.is_empty = False

    def score_all(self, corpus: Corpus) -> list[bytes]:
        return self._run("-TT", "-b", given=_lines(corpus.paths())).splitlines()

    def _run(self, *options: str, given: bytes) -> bytes:
        result = subprocess.run([*self.command, *options], input=given, capture_output=True, check=False)
        if not 0 <= result.returncode < ERROR:
            raise RuntimeError(f"bogofilter failed: {result.stderr.decode(errors='replace')}")
        return result.stdout


def _lines(paths: Sequence[Path]) -> bytes:
    return b"".join(os.fsencode(path) + b"\n" for path in paths)
