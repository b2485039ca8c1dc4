"""The mail that the starter learns from, and how much of each source it takes."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mailfilter import policy
from mailfilter.deciding import Mail
from mailfilter.mail.mailboxes.index import read_index
from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage

from .written_mail import written_mail

MOST_REPEATS = 3
"""Of one subject among spam. Phishing copies real notices, so a flood of it would condemn their words."""
_UNTELLING = re.compile(r"\S*(?:@|\w[./]\w)\S*|(?:^|[.!?:>] )\W*[A-ZА-Я]\w*", re.M)
"""Addresses, and the first word of a sentence, whose capital says nothing."""
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")


@dataclass(frozen=True)
class Source:
    name: str
    origin: str
    """Whose mail it is. A word that only one origin has may be private to it."""
    taken: int = 1000
    """How many of its messages each round takes, at most."""
    times: int = 1
    """Mail of today counts more than once."""
    every: int = 1
    """Of a large corpus, only every so many messages are read."""
    is_all_good: bool = False


WRITTEN = "model-written"
SOURCES = (
    Source("home-2025", "home", times=3),
    # Gmail put some in Spam, but all were subscribed to.
    Source("campaigns-2019", "campaigns", times=2, is_all_good=True),
    Source("list-2020", "list"),
    Source("japanese-spam-2020", "list", times=2),
    Source("spamassassin", "spamassassin", taken=300, every=3),
    Source("enron1", "enron", taken=150, every=3),
    Source("enron5", "enron", taken=150, every=3),
    Source("folders-beck-s", "enron", taken=150, every=3, is_all_good=True),
    Source("folders-lokay-m", "enron", taken=150, every=3, is_all_good=True),
    Source("livedoor", "livedoor", taken=200, every=12, is_all_good=True),
    Source(WRITTEN, WRITTEN, taken=2000, times=3),
)


@dataclass(frozen=True)
class Sample:
    mail: Mail
    label: str
    sender: str
    spellings: Counter[str]
    """Its words as they are written, which tells names from other words."""
    names: frozenset[str]
    """The words of the names of its sender and recipients, if it is good mail."""

    @classmethod
    def of(cls, message: ParsedMessage, label: str, stand_in: str) -> "Sample":
        """`stand_in` names the sender of mail that has none."""
        mail = Mail.of(message)
        names = " ".join([message.from_name, *(one.name for one in (*message.to, *message.cc))])
        names = names if label == policy.HAM else ""
        spellings = Counter(set(_WORD.findall(_UNTELLING.sub(" ", message.seen_text[:20_000]))))
        has_capitals = not message.seen_text.islower()
        sender = mail.facts.sender.home or stand_in
        return cls(
            mail,
            label,
            sender,
            spellings if has_capitals else Counter(),
            frozenset(_WORD.findall(names.lower())),
        )


def samples_of(source: Source, corpora: Path) -> list[Sample]:
    samples, repeats = [], Counter[str]()
    for number, (label, raw) in enumerate(_labelled(source, corpora)):
        is_spam = label == policy.SPAM and not source.is_all_good
        message = parse_message(raw, read_past_limits=True)
        repeats[message.subject] += is_spam
        if is_spam and repeats[message.subject] > MOST_REPEATS:
            continue
        if source.name == "livedoor":
            # These are articles, whose header `unpack` made up.
            message = ParsedMessage(subject=message.subject, seen_text=message.seen_text)
        samples.append(Sample.of(message, policy.SPAM if is_spam else policy.HAM, f"{source.name} {number}"))
    return samples


def _labelled(source: Source, corpora: Path) -> Iterable[tuple[str, bytes]]:
    if source.name == WRITTEN:
        return written_mail()
    return (
        (one.label, one.path.read_bytes())
        for one in read_index(corpora / source.name / "index")[:: source.every]
    )
