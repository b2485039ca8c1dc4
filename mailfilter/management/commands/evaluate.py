import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from mailfilter import policy
from mailfilter.bayes import SpamModel
from mailfilter.deciding.starter import starter
from mailfilter.evaluation import DEFAULT_MODEL, RECIPES, Example, Outcome, Recipe, Task, replay, summarise
from mailfilter.evaluation.check_hits import check_hits, hit_lines
from mailfilter.evaluation.report import report_lines
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import IndexEntry, Unreadable, indexed_messages
from mailfilter.mail.parse import parse_message
from mailfilter.management.arguments import index_entries
from mailfilter.management.progress import ProgressLine, printable

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Command(BaseCommand):
    help = "Measures a model on a corpus: starting empty, it scores each message and then learns its label."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "index", metavar="INDEX", type=Path, help="a file of `label path` lines, in order"
        )
        parser.add_argument("--model", choices=list(RECIPES), default=DEFAULT_MODEL)
        parser.add_argument(
            "--feedback",
            choices=["all", "mistakes"],
            default="all",
            help="learn every message (the default), or only mistakes and unsure mail",
        )
        parser.add_argument(
            "--scores", metavar="FILE", type=Path, help="write each message's label, verdict and log-odds"
        )
        parser.add_argument(
            "--plot", metavar="FILE", type=Path, help="draw the ROC and learning curves as PNG, SVG or PDF"
        )
        parser.add_argument("--starter", action="store_true", help="start from the starter, as a site does")
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")

    def handle(
        self,
        *args: Any,
        index: Path,
        model: str,
        feedback: str,
        scores: Path | None,
        plot: Path | None,
        **options: Any,
    ) -> None:
        entries = _corpus(index)
        _check_outputs(index, scores, plot)
        labels = {entry.label for entry in entries}
        task = Task.of(labels)
        if {label.lower() for label in labels} > {policy.SPAM, policy.HAM}:
            other = min(label for label in labels if label.lower() not in (policy.SPAM, policy.HAM))
            self.stderr.write(
                f"The index also has the label {other!r}, so all its labels are taken as folders."
            )

        recipe = RECIPES[model]
        taught = recipe.model(task)
        if options["starter"]:
            if not isinstance(taught, SpamModel):
                raise CommandError("--starter is for the default model, on an index of spam and ham.")
            taught = taught.advised_by(starter())
        examples = self._examples(entries, recipe, show_progress=options["verbosity"] > 0)
        outcomes = list(
            replay(
                examples,
                taught,
                task,
                only_mistakes=feedback == "mistakes",
                servers=settings.AUTHSERV_IDS,
            )
        )
        if not outcomes:
            raise CommandError("No message could be read. Paths are relative to the folder of the index.")

        summary, unreadable = summarise(outcomes, task), len(entries) - len(outcomes)
        hits = check_hits(outcomes)
        if options["json"]:
            run = {"model": model, "task": task, "feedback": feedback, "unreadable": unreadable}
            checks = {"checks": hits} if task is Task.SPAM and recipe.has_checks else {}
            self.stdout.write(json.dumps(run | asdict(summary) | checks, indent=2))
        else:
            learning = "every message" if feedback == "all" else "only mistakes and unsure mail"
            self.stdout.write(
                "\n".join(
                    [f"The {model} model, learning {learning}", *report_lines(summary), *hit_lines(hits)]
                )
            )
            if unreadable:
                self.stdout.write(f"\n{unreadable:,} could not be read, and no figure counts them.")
        if scores:
            _write_scores(scores, outcomes)
        if plot:
            _draw(plot, model, outcomes, task)

    def _examples(
        self, entries: Sequence[IndexEntry], recipe: Recipe[Any], *, show_progress: bool
    ) -> Iterator[Example[Any]]:
        line = ProgressLine(self.stderr, len(entries))
        found = indexed_messages(entries, settings.MAIL_LIMITS)
        for done, (entry, item) in enumerate(zip(entries, found, strict=True)):
            if show_progress:
                line.show(done)
            try:
                message = (
                    item
                    if isinstance(item, Unreadable)
                    else parse_message(item.raw, settings.MAIL_LIMITS, read_past_limits=True)
                )
            except RefusedMail as error:
                message = Unreadable.from_error(item.name, error)
            if isinstance(message, Unreadable):
                line.clear()
                self.stderr.write(printable(f"{message.name}: {message.reason}"))
            else:
                yield recipe.example(message, entry.label)
        line.clear()


def _corpus(index: Path) -> list[IndexEntry]:
    entries = index_entries([index])
    if not entries:
        raise CommandError(f"{index} lists no messages. An index has a `label path` line for each.")
    if Task.of(entry.label.lower() for entry in entries) is Task.SPAM:
        return [replace(entry, label=entry.label.lower()) for entry in entries]
    return entries


def _check_outputs(index: Path, scores: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise CommandError(f"The name of the plot must end in one of {', '.join(PLOT_SUFFIXES)}.")
    taken = {index.resolve()}
    for path in filter(None, (scores, plot)):
        if path.resolve() in taken:
            raise CommandError(f"{path} is named twice. The index, the scores and the plot each need a file.")
        taken.add(path.resolve())
        # Opened to append, so that earlier results survive a run that is interrupted.
        with _writing(path):
            path.open("ab").close()


def _write_scores(path: Path, outcomes: Sequence[Outcome]) -> None:
    with _writing(path), path.open("w", encoding="utf-8") as file:
        file.writelines(f"{one.label}\t{one.verdict}\t{one.log_odds!r}\n" for one in outcomes)


def _draw(path: Path, model: str, outcomes: Sequence[Outcome], task: Task) -> None:
    from mailfilter.web.plots.evaluation import evaluation_figure

    with _writing(path):
        evaluation_figure({model: outcomes}, task).savefig(path, dpi=120)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
