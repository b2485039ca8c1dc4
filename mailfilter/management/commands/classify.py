from argparse import ArgumentParser
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from mailfilter.mail.mailboxes import Unreadable, batches_of, indexed_messages
from mailfilter.management.arguments import add_mail_arguments, find_user, index_entries, messages_in
from mailfilter.management.parallel import map_in_processes
from mailfilter.management.progress import printable
from mailfilter.triage.classifier.classifying import classify_all
from mailfilter.triage.classifier.context import load_whole_context

BATCH = 64


class Command(BaseCommand):
    help = "Prints the verdict, the spam probability and the path of each message. Stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_mail_arguments(parser)
        parser.add_argument(
            "--checks", action="store_true", help="add a column: the checks that found something"
        )

    def handle(self, *args: Any, user: str, paths: list[Path], index: bool, **options: Any) -> None:
        judge = partial(classify_all, load_whole_context(find_user(user).pk))
        found = indexed_messages(index_entries(paths), settings.MAIL_LIMITS) if index else messages_in(paths)
        refused = 0
        for outcome in chain.from_iterable(map_in_processes(judge, batches_of(found, BATCH))):
            if isinstance(outcome, Unreadable):
                refused += 1
                self.stderr.write(printable(f"{outcome.name}: {outcome.reason}"))
            else:
                name, verdict, probability, checks = outcome
                columns = [verdict, f"{probability:.6f}", printable(name)]
                if options.get("checks"):
                    columns.append(",".join(checks))
                self.stdout.write("\t".join(columns))
        if refused:
            raise CommandError(f"{refused:,} could not be read, as listed above.")
