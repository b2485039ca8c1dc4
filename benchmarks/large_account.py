"""List pages and searches in an account of 100,000 messages, beside the same with 1,000."""

import json
from pathlib import Path
from urllib.parse import urlencode

from tests.support.site import SiteUser

from .harness.corpora import Corpus
from .harness.options import SpeedOptions, speed_options
from .harness.sites import copy_of, new_user, scratch_folder
from .harness.tables import print_table

GROWTH = 100
JAPANESE = "livedoor"
SEARCHES = [
    "the",
    "invoice",
    "nosuchword",
    '"of the"',
    '"the of and"',
    "の",
    "会議",
    "スマートフォン",
    "from:yahoo is:unread",
    "invoice OR meeting",
    "the -linux",
    "取扱い",
    "打ち合わせ",
    "filename:pdf",
    "list:ilug larger:10k",
    "before:2002/08/01",
]
PAGES = {
    **{f"The {place} list": f"/{place}/" for place in ("inbox", "unsure", "spam")},
    "Senders": "/senders/",
    **{f"Search for `{query}`": f"/search/?{urlencode({'q': query})}" for query in SEARCHES},
}


def run(options: SpeedOptions) -> None:
    with scratch_folder() as scratch:
        small = _thousand_messages(scratch, options.corpus)
        large = copy_of(small)
        large.site.python(f"from benchmarks.harness.growing import multiply_mail; multiply_mail({GROWTH})")
        rows = [
            [name, f"{few:.0f}", f"{many:.0f}", f"{many / few:.2f}", f"{few_queries}, {many_queries}"]
            for name, (few, few_queries), (many, many_queries) in zip(
                PAGES, _costs(small), _costs(large), strict=True
            )
        ]
        print_table(
            "Pages by size of account", ["Page", "ms at 1,000", "ms at 100,000", "Ratio", "Queries"], rows
        )


def _thousand_messages(scratch: Path, corpus: Corpus) -> SiteUser:
    """100 are labelled. The rest are unread, and 300 of those are Japanese articles."""
    japanese = Corpus(corpus.index.parent.parent / JAPANESE / "index")
    step = len(corpus.entries) // 700
    labelled, unlabelled = corpus.entries[:: 7 * step][:100], corpus.entries[1::step][:600]
    index = scratch / "index"
    index.write_text("".join(f"{entry.label} {entry.path}\n" for entry in labelled))
    user = new_user(scratch)
    user.site.run("import_mail", user.name, "--index", index)
    user.site.run("import_mail", user.name, *(entry.path for entry in unlabelled), *japanese.paths()[:300])
    return user


def _costs(user: SiteUser) -> list[tuple[float, int]]:
    call = f"print_page_costs({user.name!r}, {list(PAGES.values())!r})"
    costs: list[tuple[float, int]] = json.loads(
        user.site.python(f"from benchmarks.harness.pages import *; {call}")
    )
    return costs


if __name__ == "__main__":
    run(speed_options(__doc__))
