from argparse import ArgumentParser
from pathlib import Path

from mailfilter.deciding.starter import COUNTS

from .counting import table_of
from .sources import SOURCES, samples_of

parser = ArgumentParser(prog="python -m starter", description="Builds the starter again from the corpora.")
parser.add_argument("corpora", type=Path, help="a folder that holds NAME/index for each corpus")
corpora = parser.parse_args().corpora
table = table_of({source: samples_of(source, corpora) for source in SOURCES})
COUNTS.write_text(table, encoding="utf-8", newline="\n")
print(f"Wrote {table.count(chr(10)):,} tokens to {COUNTS}")
