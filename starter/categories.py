"""The starter's table for categories, and the mail that it is counted from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

from mailfilter import policy
from mailfilter.bayes.categories import FIELDS, LIST_FIELDS, WORD, clues_in
from mailfilter.bayes.kinds import script_of
from mailfilter.deciding import Mail
from mailfilter.deciding.categories import MESSAGES
from mailfilter.mail.mailboxes.index import read_index
from mailfilter.mail.parse import parse_message
from mailfilter.policy import LISTS, NEWSLETTERS, PEOPLE, UPDATES
from mailfilter.senders.names import is_role_address

from .dressing import dressed
from .sources import WRITTEN
from .vocabulary import FEWEST_SENDERS
from .written_mail import written_mail

SHARES = {
    PEOPLE: {WRITTEN: 8, "folders-beck-s": 1, "folders-lokay-m": 1},
    UPDATES: {WRITTEN: 6, "home-2025": 1},
    NEWSLETTERS: {WRITTEN: 4, "home-2025": 2, "campaigns-2019": 1},
    LISTS: {WRITTEN: 3, "list-2020": 1, "spamassassin": 1},
}
"""How much of each category's counts comes from each source."""
FEWEST = 6
"""A token that is counted less in all says too little to ship."""
DRESSINGS = 3
"""Each written message is sent in this many ways."""
FROM_LISTS = 0.15
"""The part of what is known of people's writing that comes from their posts."""
USUAL_WORDS = 100

Counts = dict[str, float]
Sorted = Mapping[tuple[str, str], Sequence[Mail]]
"""By source and category."""


def sorted_mail(corpora: Path) -> Sorted:
    found: dict[tuple[str, str], list[Mail]] = {}
    for source in dict.fromkeys(source for shares in SHARES.values() for source in shares):
        for category, raw in _labelled(source, corpora):
            mail = Mail.of(parse_message(raw, read_past_limits=True))
            if category := category or _by_rule(source, mail):
                found.setdefault((source, category), []).append(mail)
    return found


def _labelled(source: str, corpora: Path) -> Iterator[tuple[str, bytes]]:
    """A corpus that has no categories leaves them to `_by_rule`."""
    if source == WRITTEN:
        for number, (kind, raw) in enumerate(written_mail()):
            for way in range(DRESSINGS if kind != policy.SPAM else 0):
                yield kind, dressed(raw, kind, seed=number * DRESSINGS + way)
    elif source == "home-2025":
        yield from ((one.label, one.path.read_bytes()) for one in read_index(corpora / source / "categories"))
    elif source == "campaigns-2019":
        yield from ((NEWSLETTERS, one.path.read_bytes()) for one in read_index(corpora / source / "index"))
    else:
        good = [one for one in read_index(corpora / source / "index") if one.label != policy.SPAM]
        yield from (("", one.path.read_bytes()) for one in good[:: len(good) // 500])


def _by_rule(source: str, mail: Mail) -> str:
    """Empty for mail that the rule cannot tell."""
    if source == "list-2020":
        return LISTS
    if source == "spamassassin":
        return LISTS if "has:list-post" in mail.tokens else ""
    local, _, host = mail.address.partition("@")
    is_colleague = host == "enron.com" and "." in local and not is_role_address(local)
    return (
        PEOPLE if is_colleague and not any(word in local for word in ("enron", "announce", "chair")) else ""
    )


def category_table(mail: Sorted, vocabulary: Set[str]) -> str:
    """`vocabulary` is what the starter may hold. The same mail always gives the same table."""
    allowed = {*vocabulary, *FIELDS, *_roles(mail)}
    columns = {category: _counts(category, mail, allowed) for category in policy.CATEGORIES}
    # People write to lists too, so only the header tells the two apart. Else a topic could bury a person.
    people, lists = columns[PEOPLE], columns[LISTS]
    for token in {*people, *lists} - LIST_FIELDS:
        people[token] = lists[token] = (1 - FROM_LISTS) * people[token] + FROM_LISTS * lists[token]
    _even_out_scripts(list(columns.values()))
    tokens = sorted(set().union(*columns.values()))
    rows = ((token, [round(column[token]) for column in columns.values()]) for token in tokens)
    return "".join("\t".join([token, *map(str, row)]) + "\n" for token, row in rows if sum(row) >= FEWEST)


def _counts(category: str, mail: Sorted, allowed: Set[str]) -> Counts:
    shares = {source: share for source, share in SHARES[category].items() if mail.get((source, category))}
    total: Counts = defaultdict(float)
    for source, share in shares.items():
        some = mail[source, category]
        each = MESSAGES * share / sum(shares.values()) / len(some)
        for one in some:
            clues = clues_in(one.tokens)
            # Or a few long newsletters would supply most of the words.
            of_word = each * min(USUAL_WORDS / max(len(clues), 1), 1)
            for token, kind in clues.items():
                if token in allowed or token.startswith("trait:"):
                    total[token] += of_word if kind == WORD else each
    return total


def _even_out_scripts(columns: Sequence[Counts]) -> None:
    """Each category gets as many words of a script as the others, so that a language says nothing."""
    by_script = defaultdict(list)
    for token, kind in clues_in(sorted(set().union(*columns))).items():
        if kind == WORD:
            by_script[script_of(token.rpartition(":")[2])].append(token)
    for words in by_script.values():
        sums = [sum(column[word] for word in words) for column in columns]
        for column, own in zip(columns, sums, strict=True):
            for word in words if own else ():
                column[word] *= sum(sums) / len(sums) / own


def _roles(mail: Sorted) -> set[str]:
    """Mailboxes such as noreply@, which many senders have."""
    senders = {
        (one.address.lower().partition("@")[0], one.facts.sender.site)
        for some in mail.values()
        for one in some
    }
    sites = Counter(local for local, _site in senders)
    return {
        f"from:{local}@"
        for local, count in sites.items()
        if count >= FEWEST_SENDERS and is_role_address(local)
    }
