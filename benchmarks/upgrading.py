"""Accuracy across a change of tokeniser, for a user who has deleted all, most or none of their spam."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from tests.support.site import Site, SiteUser

from .harness.corpora import Corpus
from .harness.options import upgrade_options
from .harness.sites import copy_of, scratch_folder
from .harness.tables import print_table

SPAM_KEPT = {"None": 0.0, "The newest 10%": 0.1, "All": 1.0}
COLUMNS = ["Spam still stored", "Model", "(1-ROCA)%", "Spam caught", "Ham lost"]
# This runs in the earlier release.
JUDGE_BEFORE = """
import json, pathlib
from mailfilter import policy
from mailfilter.mail.mailboxes.index import read_index
from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import tokenise
try:
    from mailfilter.triage.classifier.counts import classifier_of, load_model
except ImportError:  # 1.0.0
    from mailfilter.triage.counts import classifier_of, load_model
entries = read_index(pathlib.Path({index!r}))
mail = [(tokenise(parse_message(entry.path.read_bytes())), entry.label) for entry in entries]
model = load_model(classifier_of(User.objects.get().pk))
standing, learning = [], []
for judged in (standing, learning):
    for tokens, label in mail:
        log_odds = model.log_odds(tokens, policy.SPAM, policy.HAM)
        verdict = policy.verdict_for(log_odds)
        judged.append((label, verdict, log_odds))
        if judged is learning and verdict != label:
            model.learn(tokens, label)
pathlib.Path({path!r}).write_text(json.dumps([standing, learning]))
"""


def run(corpus: Corpus, earlier: Path) -> None:
    with scratch_folder() as scratch:
        half = len(corpus.entries) // 2
        for name, entries in (("first", corpus.entries[:half]), ("later", corpus.entries[half:])):
            (scratch / name).write_text("".join(f"{entry.label} {entry.path}\n" for entry in entries))
        user = _earlier_user(scratch, earlier)
        title = f"{corpus.name}: the later {len(corpus.entries) - half:,} messages, after learning {half:,}"
        print_table(title, COLUMNS, _rows(user, scratch))


def _earlier_user(scratch: Path, earlier: Path) -> SiteUser:
    """Their site is migrated but not rebuilt. Beside it are the earlier release's verdicts on later mail."""
    site = Site(scratch / "site")
    site.folder.mkdir()
    maker = Site(site.folder)
    maker.program, maker.cwd = [sys.executable, earlier / "manage.py"], earlier
    maker.run("migrate")
    maker.python("User.objects.create_user('owner')")
    maker.run("import_mail", "owner", "--index", scratch / "first")
    maker.python(JUDGE_BEFORE.format(index=str(scratch / "later"), path=str(scratch / "before.json")))
    site.run("migrate")
    _call(site, f"save_later_mail({str(scratch)!r})")
    return SiteUser(site, "owner", "")


def _rows(user: SiteUser, scratch: Path) -> Iterator[list[str]]:
    for row in json.loads(_call(user.site, f"print_before({str(scratch)!r})")):
        yield ["Any", *row]
    for name, share in SPAM_KEPT.items():
        for row in json.loads(_call(copy_of(user).site, f"print_after({str(scratch)!r}, {share})")):
            yield [name, *row]


def _call(site: Site, call: str) -> str:
    return str(site.python(f"from benchmarks.harness.upgrades import *; {call}"))


if __name__ == "__main__":
    run(*upgrade_options(__doc__))
