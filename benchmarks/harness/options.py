from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .corpora import Corpus, corpora_in


@dataclass(frozen=True)
class SpeedOptions:
    corpus: Corpus
    rounds: int


def _parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="a folder that holds NAME/index for each corpus")
    return parser


def speed_options(description: str | None) -> SpeedOptions:
    parser = _parser(description)
    parser.add_argument("--corpus", default="spamassassin", help="its name (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each filter (default: %(default)s)")
    given = parser.parse_args()
    index = given.corpora.resolve() / given.corpus / "index"
    if not index.is_file():
        parser.error(f"there is no corpus index at {index}")
    if given.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return SpeedOptions(Corpus(index), given.rounds)


def upgrade_options(description: str | None) -> tuple[Corpus, Path]:
    parser = _parser(description)
    parser.add_argument("--earlier", type=Path, required=True, help="a checkout of an earlier release")
    given = parser.parse_args()
    index = given.corpora.resolve() / "spamassassin" / "index"
    if not index.is_file():
        parser.error(f"there is no corpus index at {index}")
    if not (given.earlier / "manage.py").is_file():
        parser.error(f"there is no manage.py in {given.earlier}")
    return Corpus(index), given.earlier.resolve()


def every_corpus(description: str | None) -> list[Corpus]:
    parser = _parser(description)
    folder = parser.parse_args().corpora
    return corpora_in(folder) or parser.error(f"there is no NAME/index in {folder}")


def named_corpora(description: str | None, names: Sequence[str]) -> list[Corpus]:
    parser = _parser(description)
    folder = parser.parse_args().corpora.resolve()
    corpora = [Corpus(folder / name / "index") for name in names]
    for corpus in corpora:
        if not corpus.index.is_file():
            parser.error(f"there is no corpus index at {corpus.index}")
    return corpora
