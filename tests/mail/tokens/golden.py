"""The tokens of the mail cases and the sample mail, as the current tokeniser version gives them.

After raising `TOKENISER_VERSION`, write the file with `.venv/bin/python -m tests.mail.tokens.golden`.
"""

import hashlib
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from mailfilter.deciding import Mail
from mailfilter.mail.parse import parse_message
from mailfilter.mail.samples import sample_messages
from mailfilter.mail.tokens import TOKENISER_VERSION

GOLDEN = Path(__file__).with_name("golden.jsonl")
CASES = Path(__file__).parents[1] / "cases"
COMMAND = ".venv/bin/python -m tests.mail.tokens.golden"


def todays_entries():
    """Each is keyed by its bytes, so that editing a message is not taken for a change of the tokeniser."""
    mail = {path.name: path.read_bytes() for path in sorted(CASES.glob("*.eml"))}
    samples = sample_messages(datetime(2025, 1, 15, tzinfo=UTC))
    mail |= {f"sample {number}": sample.raw for number, sample in enumerate(samples)}
    return [
        {
            "name": name,
            "sha256": hashlib.sha256(raw).hexdigest()[:16],
            "tokens": Mail.of(parse_message(raw)).tokens,
        }
        for name, raw in mail.items()
    ]


def read(path=GOLDEN):
    """The version and the entries."""
    head, *entries = map(json.loads, path.read_bytes().splitlines())
    return head["tokeniser_version"], entries


def write(path=GOLDEN):
    if path.exists() and (version := read(path)[0]) >= TOKENISER_VERSION:
        sys.exit(f"{path.name} already holds version {version}. Raise TOKENISER_VERSION first.")
    lines = [{"tokeniser_version": TOKENISER_VERSION}, *todays_entries()]
    path.write_bytes("".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines).encode())


if __name__ == "__main__":
    write()
