"""How much good mail is lost after lopsided teaching: newsletters, Japanese, and plain mail."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from mailfilter import policy
from mailfilter.deciding.starter import starter
from mailfilter.evaluation import DEFAULT_MODEL, RECIPES, Example, Task, judge
from mailfilter.evaluation.protocol import teach
from mailfilter.mail.parse import parse_message
from mailfilter.senders import Known
from starter.written_mail import written_mail

from .harness.corpora import Corpus
from .harness.options import named_corpora
from .harness.tables import print_table

NAMES = ("campaigns-2019", "home-2025", "japanese-spam-2020", "list-2020", "enron2")
_LIST_FIELD = re.compile(
    rb"^(?:list-|x-|precedence|archived-at|errors-to|sender).*\n(?:[ \t].*\n)*", re.I | re.M
)

Examples = Sequence[Example[Any]]


def run(corpora: Sequence[Corpus]) -> None:
    campaigns, home, japanese, listed, enron = corpora
    newsletters, household, phishing = map(_examples, (campaigns, home, japanese))
    commercial = [one for one in household if one.label == policy.HAM][:50]
    written = _good(raw for kind, raw in written_mail() if kind != policy.SPAM)
    in_japanese = [one for one in written if "language:cjk:ja" in one.features]
    posts = (path.read_bytes().partition(b"\n\n") for path in listed.paths(policy.HAM))
    replies = _good(
        _LIST_FIELD.sub(b"", head + b"\n") + b"\n" + body
        for head, _, body in posts
        if b"\nSubject: Re:" in head
    )
    trials = [
        (
            campaigns.name,
            "Its own good mail",
            newsletters,
            [one for one in newsletters if one.label == policy.HAM],
        ),
        (
            "Japanese spam, then English good mail",
            "Model-written Japanese",
            phishing[::5] + commercial,
            in_japanese,
        ),
        ("The same, in the other order", "Model-written Japanese", commercial + phishing[::5], in_japanese),
        (home.name, f"Replies from {listed.name}", household, replies),
        (home.name, enron.name, household, _good(path.read_bytes() for path in enron.paths(policy.HAM)[::4])),
    ]
    rows = ([taught, judged, *_lost(*mail)] for taught, judged, *mail in trials)
    print_table("Good mail called spam", ["Taught", "Judged", "With the starter", "Without"], rows)


def _lost(taught: Examples, judged: Examples) -> list[str]:
    own, known = policy.spam_model(), Known()
    for example in taught:
        teach(example, own, known)
    verdicts = (
        [judge(one, model, Task.SPAM, known=known).verdict for one in judged]
        for model in (own.advised_by(starter()), own)
    )
    return [f"{found.count(policy.SPAM)} of {len(found):,}" for found in verdicts]


def _examples(corpus: Corpus) -> list[Example[Any]]:
    return [_example(entry.path.read_bytes(), entry.label) for entry in corpus.entries]


def _good(mail: Iterable[bytes]) -> list[Example[Any]]:
    return [_example(raw, policy.HAM) for raw in mail]


def _example(raw: bytes, label: str) -> Example[Any]:
    return RECIPES[DEFAULT_MODEL].example(parse_message(raw, read_past_limits=True), label)


if __name__ == "__main__":
    run(named_corpora(__doc__, NAMES))
