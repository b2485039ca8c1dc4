"""Results are printed as Markdown, in the form that `docs/benchmarks.md` keeps them."""

from collections.abc import Iterable, Mapping, Sequence


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is shown as soon as it is measured."""
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_speeds(title: str, seconds: Mapping[str, float], messages: int) -> None:
    """A row for each job, then the first one's time as a multiple of each other's."""
    rows = [[name, f"{taken:.2f}", f"{messages / taken:,.0f}"] for name, taken in seconds.items()]
    print_table(f"{title}, {messages:,} messages", ["", "Seconds", "Messages a second"], rows)
    first, *others = seconds
    for other in others:
        print(f"\nTime of {first} / time of {other}: {seconds[first] / seconds[other]:.2f}", flush=True)
