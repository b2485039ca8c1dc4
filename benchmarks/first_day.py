"""The starter on mail that it never saw, for a user with no labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mailfilter import policy
from mailfilter.bayes import Adviser
from mailfilter.deciding import Context, decide, lesson_from
from mailfilter.deciding.questions import senders_to_ask
from mailfilter.deciding.starter import read_starter, starter
from starter.counting import table_of
from starter.sources import SOURCES, WRITTEN, Sample, Source, samples_of

from .harness.options import named_corpora
from .harness.tables import print_table

MODERN = ("home-2025", "campaigns-2019", "list-2020", "japanese-spam-2020")
ANSWERS = 15
COLUMNS = ["Spam caught", "Spam in the Inbox", "Good mail lost", "Good mail unsure"]

Samples = Mapping[Source, Sequence[Sample]]


def run(corpora: Path) -> None:
    samples = {source: samples_of(source, corpora) for source in SOURCES}
    halves = {source: _halves(source, some) for source, some in samples.items()}
    earlier, later = ({source: pair[at] for source, pair in halves.items()} for at in (0, 1))
    print_table("Built without the later half of each", ["", *COLUMNS], _rows(earlier, later))
    rows = []
    for origin in dict.fromkeys(source.origin for source in SOURCES if source.name in MODERN):
        taught = {source: some for source, some in samples.items() if source.origin != origin}
        rows += _rows(taught, {source: some for source, some in samples.items() if source not in taught})
    print_table("Built without any of that corpus", ["", *COLUMNS], rows)
    home, *others = SOURCES
    starters = {
        "Shipped": starter(),
        "Built without it": read_starter(table_of({one: samples[one] for one in others})),
    }
    rows = [[name, *_after_answers(one, samples[home])] for name, one in starters.items()]
    print_table(
        f"{home.name} after {ANSWERS} answers",
        ["Starter", "Spam in the Inbox", "Good mail in Spam", "Unsure"],
        rows,
    )


def _after_answers(adviser: Adviser, samples: Sequence[Sample]) -> list[str]:
    own = policy.spam_model()
    context, left, placed = Context(own.advised_by(adviser)), list(samples), []
    for _ in range(ANSWERS):
        asked = senders_to_ask((one.mail.address, decide(one.mail, context).log_odds) for one in left)[:1]
        for one in [one for one in left if one.mail.address in asked]:
            own.learn(lesson_from(one.mail.tokens, one.mail.facts, one.label, own, context.known), one.label)
            context.known.add(one.mail.facts, one.label)
            placed.append((one.label, one.label))
        left = [one for one in left if one.mail.address not in asked]
    placed += [(one.label, decide(one.mail, context).verdict) for one in left]
    spam, good = ([place for label, place in placed if label == kind] for kind in (policy.SPAM, policy.HAM))
    return [_share(spam, policy.HAM), _share(good, policy.SPAM), _share(spam + good, policy.UNSURE)]


def _halves(source: Source, samples: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
    if source.name == WRITTEN:
        return samples[::2], samples[1::2]
    middle = len(samples) // 2 if source.name in MODERN else len(samples)
    return samples[:middle], samples[middle:]


def _rows(taught: Samples, judged: Samples) -> list[list[str]]:
    context = Context(policy.spam_model().advised_by(read_starter(table_of(taught))))
    rows = []
    for source, samples in judged.items():
        spam, good = (
            [decide(one.mail, context).verdict for one in samples if one.label == label]
            for label in (policy.SPAM, policy.HAM)
        )
        shares = [(spam, policy.SPAM), (spam, policy.HAM), (good, policy.SPAM), (good, policy.UNSURE)]
        rows += [[source.name, *(_share(*one) for one in shares)]] if samples else []
    return rows


def _share(verdicts: list[str], verdict: str) -> str:
    return f"{verdicts.count(verdict) / len(verdicts):.1%} of {len(verdicts)}" if verdicts else ""


if __name__ == "__main__":
    run(named_corpora(__doc__, MODERN)[0].index.parents[1])
