"""Spam that the filter catches, judged again with its header kept and its body disguised."""

import random
import re
from collections.abc import Iterator, Sequence

from mailfilter import policy
from mailfilter.evaluation.protocol import Task, judge, teach
from mailfilter.evaluation.recipes import DEFAULT_MODEL, RECIPES
from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import terms
from mailfilter.senders import Known

from .harness.corpora import Corpus
from .harness.disguising import DISGUISES, JAPANESE_DISGUISES, Disguise, plain
from .harness.options import every_corpus
from .harness.tables import print_table

TRAINED = 3500
TRIED = 100
PADDING_WORDS = 1800
ARTICLES = 100
_BODY_FIELD = re.compile(rb"^(?:content-[\w-]+|mime-version):.*\n(?:[ \t].*\n)*", re.I | re.M)
_RECIPE = RECIPES[DEFAULT_MODEL]
_PADDED_IN_JAPANESE = ("1,800 good words first", "Hidden by a class", "A decoy plain part")


class Trial:
    """A model taught the first messages of a corpus, and later spam that it catches."""

    def __init__(self, corpus: Corpus) -> None:
        self._model = _RECIPE.model(Task.SPAM)
        self._known = Known()
        for entry in corpus.entries[:TRAINED]:
            teach(_RECIPE.example(_parse(entry.path.read_bytes()), entry.label), self._model, self._known)
        self.good_verdicts: list[str] = []
        self.good_texts: list[str] = []
        self._spam: list[tuple[bytes, str]] = []
        for entry in corpus.entries[TRAINED:]:
            raw = entry.path.read_bytes()
            if entry.label == policy.HAM:
                message = _parse(raw)
                self.good_verdicts.append(self._verdict(message))
                self.good_texts.append(message.text)
            elif len(self._spam) < TRIED and self._verdict(message := _parse(raw)) == policy.SPAM:
                header = re.split(rb"\n\r?\n", raw, maxsplit=1)[0] + b"\n"
                self._spam.append((_BODY_FIELD.sub(b"", header) + b"MIME-Version: 1.0\n", message.text))

    def row(self, name: str, disguise: Disguise, innocent: Sequence[str]) -> list[str]:
        chance = random.Random(0)
        verdicts = [
            self._verdict(_parse(header + disguise(text, _padding(innocent, chance)).encode()))
            for header, text in self._spam
        ]
        return [name, str(verdicts.count(policy.SPAM)), str(verdicts.count(policy.HAM))]

    def _verdict(self, message: ParsedMessage) -> str:
        return judge(_RECIPE.example(message, policy.SPAM), self._model, Task.SPAM, known=self._known).verdict


def run(corpora: Sequence[Corpus]) -> None:
    named = {corpus.name: corpus for corpus in corpora}
    if "spamassassin" not in named:
        raise SystemExit("The spamassassin corpus is needed.")
    trial = Trial(named["spamassassin"])
    lost, good = trial.good_verdicts.count(policy.SPAM), len(trial.good_verdicts)
    print(f"Good mail lost: {lost} of {good:,} ({lost / good:.2%})")
    columns = ["Body", "Still caught", "In the Inbox"]
    rows = (trial.row(name, disguise, trial.good_texts) for name, disguise in DISGUISES.items())
    print_table(f"{TRIED} spam messages", columns, rows)
    if "livedoor" in named:
        articles = [_parse(path.read_bytes()).text for path in named["livedoor"].paths()[:ARTICLES]]
        pieces = [" ".join(re.findall(r"\S{1,2}", article)) for article in articles]
        rows = (trial.row(name, _unspaced(DISGUISES[name]), pieces) for name in _PADDED_IN_JAPANESE)
        print_table("The same, padded with Japanese news", columns, rows)
        print_table("Japanese news, disguised", ["Text", "Tokens still read"], _japanese_rows(articles))


def _japanese_rows(articles: Sequence[str]) -> Iterator[list[str]]:
    """This measures reading and not verdicts."""
    before = [_tokens(article) for article in articles]
    for name, disguise in JAPANESE_DISGUISES.items():
        kept = sum(len(old & _tokens(disguise(text))) for old, text in zip(before, articles, strict=True))
        yield [name, f"{kept / sum(map(len, before)):.0%}"]


def _tokens(text: str) -> set[str]:
    return set(terms(_parse(plain(text).encode())))


def _unspaced(disguise: Disguise) -> Disguise:
    return lambda text, padding: disguise(text, padding.replace(" ", ""))


def _padding(texts: Sequence[str], chance: random.Random) -> str:
    words: list[str] = []
    while len(words) < PADDING_WORDS:
        words += chance.choice(texts).split()
    return " ".join(words[:PADDING_WORDS])


def _parse(raw: bytes) -> ParsedMessage:
    return parse_message(raw, read_past_limits=True)


if __name__ == "__main__":
    run(every_corpus(__doc__))
