"""What is filed after a few messages from each of two senders have been put in two folders."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from mailfilter import policy
from mailfilter.bayes import FilingMultinomial, TokenCounts
from mailfilter.deciding import Filing
from mailfilter.evaluation import DEFAULT_MODEL, RECIPES
from mailfilter.mail.parse import parse_message

from .harness.corpora import Corpus
from .harness.options import named_corpora
from .harness.tables import print_table

TAUGHT = {"campaigns-2019": 5, "home-2025": 3, "list-2020": 5, "folders-beck-s": 5, "folders-lokay-m": 5}
"""Messages filed from each sender. Only one sender of the household's wrote five."""
PAIRS = 100
UNRELATED = 70
LATER = 10
"""From each sender, at most."""


class Mail(NamedTuple):
    sender: str
    tokens: Sequence[str]


class Outcome(NamedTuple):
    filed: int
    suggested: int
    messages: int


def run(corpora: Sequence[Corpus]) -> None:
    rows = []
    for corpus in corpora:
        mail, taught, chance = _mail(corpus), TAUGHT[corpus.name], random.Random(0)
        sent = Counter(one.sender for one in mail if one.sender)
        pairs = list(combinations([sender for sender in sent if sent[sender] >= taught], 2))
        pairs = chance.sample(pairs, min(PAIRS, len(pairs)))
        unrelated, later = zip(*(_trial(mail, pair, taught, chance) for pair in pairs), strict=True)
        filed, suggested, messages = map(sum, zip(*later, strict=True))
        most = (max(one.filed for one in unrelated), max(one.suggested for one in unrelated))
        shares = (f"{filed / messages:.0%}", f"{suggested / messages:.0%}")
        rows.append([corpus.name, *map(str, (len(pairs), *most, messages)), *shares])
    columns = ["Pairs", f"Most filed, of {UNRELATED}", "Most suggested", "Later mail", "Filed", "Suggested"]
    print_table("Unrelated mail, and later mail from the two senders", ["", *columns], rows)
    rows = [[corpus.name, *_replay(corpus)] for corpus in corpora if corpus.name.startswith("folders-")]
    print_table("A whole mailbox, in order", ["", "Filed", "Of those, rightly", "Suggested", "Rightly"], rows)


def _replay(corpus: Corpus) -> list[str]:
    """Each message is judged, and then learned in the folder that its owner chose."""
    model = FilingMultinomial(TokenCounts(), policy.FOLDER_SETTINGS, policy.FILING)
    senders: dict[str, Counter[str]] = defaultdict(Counter)
    mail, filed, suggested = _mail(corpus), [], []
    for one, folder in zip(mail, (entry.label for entry in corpus.entries), strict=True):
        if decision := Filing(model, senders, senders.__getitem__).choose(one.tokens, one.sender):
            is_right = decision.explanation.label == folder
            filed += [is_right] * decision.is_sure
            suggested += [is_right] * decision.is_suggested
        model.learn(one.tokens, folder)
        senders[folder][one.sender] += 1
    shares = [(len(found) / len(mail), sum(found) / len(found)) for found in (filed, suggested)]
    return [f"{share:.1%}" for pair in shares for share in pair]


def _mail(corpus: Corpus) -> list[Mail]:
    # The list's spam comes from strangers by definition, and would make the test easy.
    paths = corpus.paths(policy.HAM if corpus.name == "list-2020" else None)
    parsed = (parse_message(path.read_bytes(), read_past_limits=True) for path in paths)
    return [Mail(one.from_address, RECIPES[DEFAULT_MODEL].features(one)) for one in parsed]


def _trial(
    mail: Sequence[Mail], pair: Sequence[str], taught: int, chance: random.Random
) -> tuple[Outcome, Outcome]:
    """Each folder is named after its sender."""
    model = FilingMultinomial(TokenCounts(), policy.FOLDER_SETTINGS, policy.FILING)
    senders: dict[str, Counter[str]] = defaultdict(Counter)
    later = []
    for sender in pair:
        own = [one for one in mail if one.sender == sender]
        later += own[taught : taught + LATER]
        for one in own[:taught]:
            model.learn(one.tokens, sender)
            senders[sender][sender] += 1

    def outcome(messages: Iterable[Mail]) -> Outcome:
        """For the two senders' mail, only the right folder counts."""
        filed = suggested = total = 0
        for one in messages:
            decision = Filing(model, senders, senders.__getitem__).choose(one.tokens, one.sender)
            total += 1
            if decision and (one.sender not in pair or one.sender == decision.explanation.label):
                filed += decision.is_sure
                suggested += decision.is_suggested
        return Outcome(filed, suggested, total)

    return outcome(chance.sample([one for one in mail if one.sender not in pair], UNRELATED)), outcome(later)


if __name__ == "__main__":
    run(named_corpora(__doc__, list(TAUGHT)))
