"""How much good mail and spam gets the warning of a deceptive link."""

from contextlib import suppress
from pathlib import Path

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.parse import parse_message
from mailfilter.mail.safe_html import sanitise

from .harness.options import speed_options


def is_warned(path: Path, label: str) -> bool:
    with suppress(RefusedMail):
        message = parse_message(path.read_bytes())
        return bool(message.html and sanitise(message, is_good=label == "ham").deceptive_links)
    return False


if __name__ == "__main__":
    corpus = speed_options(__doc__).corpus
    for label in ("ham", "spam"):
        paths = corpus.paths(label)
        warned = sum(is_warned(path, label) for path in paths)
        print(f"{label}: {warned} of {len(paths):,} ({warned / len(paths):.2%})")
