"""Each check's hits on good mail and spam, and how much mail the checks move."""

from mailfilter import policy
from mailfilter.evaluation import DEFAULT_MODEL, RECIPES, Outcome, Task, replay
from mailfilter.evaluation.check_hits import check_hits
from mailfilter.evaluation.protocol import Example
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.parse import parse_message

from .harness.corpora import Corpus
from .harness.options import speed_options
from .harness.tables import print_table


def run(corpus: Corpus) -> None:
    recipe, examples = RECIPES[DEFAULT_MODEL], []
    for entry in corpus.entries:
        try:
            examples.append(
                recipe.example(parse_message(entry.path.read_bytes(), read_past_limits=True), entry.label)
            )
        except RefusedMail:
            continue
    checked = list(replay(examples, recipe.model(Task.SPAM), Task.SPAM))
    words = list(
        replay((Example(one.features, one.label) for one in examples), recipe.model(Task.SPAM), Task.SPAM)
    )
    rows = [[f"`{name}`", *map(str, hits.values())] for name, hits in check_hits(checked).items()]
    print_table(f"Hits on {corpus.name}", ["Check", "Ham", "Spam"], rows)
    for label in (policy.HAM, policy.SPAM):
        print(f"\n{label.title()} taken out of the Inbox: {_taken_out(label, words, checked)}")


def _taken_out(label: str, words: list[Outcome], checked: list[Outcome]) -> str:
    pairs = [
        (old.verdict, new.verdict) for old, new in zip(words, checked, strict=True) if old.label == label
    ]
    moved = [new for old, new in pairs if old == policy.HAM != new]
    share = len(moved) / len(pairs)
    return f"{len(moved)} of {len(pairs):,} ({share:.2%}), {moved.count(policy.SPAM)} of them to Spam"


if __name__ == "__main__":
    run(speed_options(__doc__).corpus)
