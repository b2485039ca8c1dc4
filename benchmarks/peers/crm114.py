import re
import subprocess
from pathlib import Path
from tempfile import mkdtemp

CLASSIFIER = "<osb unique microgroom>"
BYTES_READ = 16_000
MARGIN = 10  # In pR, the decimal logarithm of the odds.


class Crm114:
    """New OSB tables, which learn a message only when it is wrong or within the margin."""

    def __init__(self, scratch: Path) -> None:
        self.folder = mkdtemp(dir=scratch)
        for label in ("spam", "ham"):
            self._learn(b"", label)  # Creates the table.

    def score_then_learn(self, raw: bytes, label: str) -> float:
        report = self._run(
            f"isolate (:report:); {{ classify {CLASSIFIER} (spam.css | ham.css) (:report:) }}; "
            "output /:*:report:/",
            raw,
        )
        score = float(re.findall(rb"pR: *(\S+)", report)[0])
        if (score if label == "spam" else -score) < MARGIN:
            self._learn(raw, label)
        return score

    def _learn(self, raw: bytes, label: str) -> None:
        self._run(f"learn {CLASSIFIER} ({label}.css)", raw)

    def _run(self, program: str, raw: bytes) -> bytes:
        command = ["crm", f"-{{ {program} }}"]
        return subprocess.check_output(command, input=raw[:BYTES_READ], cwd=self.folder)
