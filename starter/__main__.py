from argparse import ArgumentParser
from pathlib import Path

from mailfilter.deciding import categories, starter

from .categories import category_table, sorted_mail
from .counting import table_of
from .sources import SOURCES, samples_of
from .vocabulary import vocabulary_of

parser = ArgumentParser(prog="python -m starter", description="Builds the starter again from the corpora.")
parser.add_argument("corpora", type=Path, help="a folder that holds NAME/index for each corpus")
corpora = parser.parse_args().corpora
samples = {source: samples_of(source, corpora) for source in SOURCES}
tables = {
    starter.COUNTS: table_of(samples),
    categories.COUNTS: category_table(sorted_mail(corpora), vocabulary_of(samples)),
}
for path, table in tables.items():
    path.write_text(table, encoding="utf-8", newline="\n")
    print(f"Wrote {table.count(chr(10)):,} tokens to {path}")
