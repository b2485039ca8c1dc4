"""How much good mail and spam gets the warning of a deceptive link."""

from contextlib import suppress
from pathlib import Path

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.parse import parse_message
from mailfilter.mail.safe_html import sanitise
from mailfilter.senders.domains import is_free_mail

from .harness.options import speed_options


def is_warned(path: Path, met: set[str] | None) -> bool:
    """`met` are the senders of earlier good mail, and None for spam."""
    with suppress(RefusedMail):
        message = parse_message(path.read_bytes())
        domain = message.from_address.lower().rpartition("@")[2]
        sender = message.from_address.lower() if is_free_mail(domain) else domain
        is_familiar = met is not None and sender in met
        if met is not None:
            met.add(sender)
        return bool(message.html and sanitise(message, is_familiar=is_familiar).deceptive_links)
    return False


if __name__ == "__main__":
    corpus = speed_options(__doc__).corpus
    for label in ("ham", "spam"):
        paths = corpus.paths(label)
        met: set[str] | None = set() if label == "ham" else None
        warned = sum(is_warned(path, met) for path in paths)
        print(f"{label}: {warned} of {len(paths):,} ({warned / len(paths):.2%})")
