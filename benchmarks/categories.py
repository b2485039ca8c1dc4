"""Categories on mail that their counts were not built from: with no labels, and after corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from mailfilter import policy
from mailfilter.bayes import TokenCounts
from mailfilter.bayes.categories import CategoryModel
from mailfilter.deciding import Mail
from mailfilter.deciding.categories import choose_category, read_categories
from starter.categories import DRESSINGS, Sorted, category_table, sorted_mail
from starter.sources import SOURCES, WRITTEN, samples_of
from starter.vocabulary import vocabulary_of

from .harness.options import named_corpora
from .harness.tables import print_table

LEFT_OUT = [
    ("folders-beck-s", "folders-lokay-m"),
    ("home-2025",),
    ("campaigns-2019",),
    ("list-2020",),
    ("spamassassin",),
]
FOLDS = 4
MOVED_AWAY = 10


def run(corpora: Path) -> None:
    vocabulary = vocabulary_of({source: samples_of(source, corpora) for source in SOURCES})
    report(list(trials(sorted_mail(corpora), vocabulary)))


def trials(mail: Sorted, vocabulary: Set[str]) -> Iterator[tuple[TokenCounts, Sorted]]:
    """Counts, each with the mail that was left out of them: whole corpora, or a part of the written mail."""
    for sources in LEFT_OUT:
        judged = {key: some for key, some in mail.items() if key[0] in sources}
        taught = {key: some for key, some in mail.items() if key not in judged}
        yield read_categories(category_table(taught, vocabulary)), judged
    for fold in range(FOLDS):
        parts: dict[bool, dict[tuple[str, str], list[Mail]]] = {True: {}, False: {}}
        for key, some in mail.items():
            for at, one in enumerate(some):
                parts[key[0] == WRITTEN and at // DRESSINGS % FOLDS == fold].setdefault(key, []).append(one)
        yield read_categories(category_table(parts[False], vocabulary)), parts[True]


def report(tried: Sequence[tuple[TokenCounts, Sorted]]) -> None:
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for counts, judged in tried:
        model = CategoryModel(TokenCounts(), counts, policy.CATEGORY_SETTINGS)
        for (source, category), some in judged.items():
            for one in some:
                for part in _parts(source, category, one):
                    found[category, part][choose_category(one, model).category] += 1
    rows = [
        [*key, str(said.total()), *(f"{said[one] / said.total():.1%}" for one in policy.CATEGORIES)]
        for key, said in sorted(
            found.items(), key=lambda item: (policy.CATEGORIES.index(item[0][0]), item[0])
        )
    ]
    print_table("With no labels", ["Category", "Mail", "Messages", *policy.CATEGORIES], rows)
    _correcting(*tried[LEFT_OUT.index(("home-2025",))], tried[0][1])


def _parts(source: str, category: str, mail: Mail) -> list[str]:
    if source != WRITTEN:
        return [source]
    parts = [source, *[f"{source}, Japanese"] * ("language:cjk:ja" in mail.tokens)]
    has_logo = category == policy.PEOPLE and "tag:img" in mail.tokens
    return parts + [f"{source}, with a logo"] * has_logo


def _correcting(counts: TokenCounts, household: Sorted, colleagues: Sorted) -> None:
    """Each sender's first message is moved to another category. Does the rest of their mail follow?"""
    by_sender = defaultdict(list)
    for (_source, category), some in (*household.items(), *colleagues.items()):
        for one in some:
            by_sender[one.address, category].append(one)
    followed = []
    for (_address, category), (first, *rest) in by_sender.items():
        wanted = policy.UPDATES if category == policy.PEOPLE else policy.PEOPLE
        model = CategoryModel(TokenCounts(), counts, policy.CATEGORY_SETTINGS)
        model.learn(model.lesson_from(first.tokens, wanted), wanted)
        followed += [choose_category(one, model).category == wanted for one in rest[:5]]
    model = CategoryModel(TokenCounts(), counts, policy.CATEGORY_SETTINGS)
    for (_source, category), some in household.items():
        for one in some:
            model.learn(model.lesson_from(one.tokens, category), category)
    stayed = [
        choose_category(one, model).category == policy.PEOPLE for some in colleagues.values() for one in some
    ]
    model = CategoryModel(TokenCounts(), counts, policy.CATEGORY_SETTINGS)
    people = [some for (_address, category), some in by_sender.items() if category == policy.PEOPLE]
    for first, *_ in people[:MOVED_AWAY]:
        model.learn(model.lesson_from(first.tokens, policy.UPDATES), policy.UPDATES)
    others = [
        choose_category(one, model).category == policy.PEOPLE for some in people[MOVED_AWAY:] for one in some
    ]
    rows = [
        [name, f"{sum(hits) / len(hits):.1%} of {len(hits)}"]
        for name, hits in [
            ("A sender's mail follows one correction", followed),
            ("People stay, after labels for bulk mail only", stayed),
            (f"People stay, after {MOVED_AWAY} of their colleagues were moved to Updates", others),
        ]
    ]
    print_table("After corrections", ["", "Share"], rows)


if __name__ == "__main__":
    run(named_corpora(__doc__, ["home-2025"])[0].index.parents[1])
