from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from mailfilter.mail.mailboxes import IndexEntry, Unreadable, indexed_messages
from mailfilter.management.arguments import add_mail_arguments, find_user, index_entries, messages_in
from mailfilter.management.parallel import map_in_processes
from mailfilter.management.progress import ProgressLine, printable
from mailfilter.models import Label
from mailfilter.triage.importing import begin_import, import_messages


class Command(BaseCommand):
    help = "Imports mail and learns its labels. Running it again adds no duplicates."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_mail_arguments(parser)
        labels = parser.add_mutually_exclusive_group()
        labels.add_argument("--label", choices=Label.values, default="", help="give every message this label")
        labels.add_argument(
            "--label-by-folder",
            action="store_true",
            help="label mail in Junk, Spam or 迷惑メール as spam, and mail in other folders as ham",
        )

    def handle(
        self, *args: Any, user: str, paths: list[Path], index: bool, label: str, **options: Any
    ) -> None:
        owner = find_user(user)
        entries = index_entries(paths) if index else []
        if not label:
            _check_labels(entries)
        found = indexed_messages(entries, settings.MAIL_LIMITS) if index else messages_in(paths)
        names = [path.resolve().name for path in paths]
        mail_import = begin_import(owner, names, label=label, label_by_folder=options["label_by_folder"])
        line = ProgressLine(self.stderr, len(entries))

        def report(problems: list[Unreadable]) -> None:
            for problem in problems:
                line.clear()
                self.stderr.write(printable(f"{problem.name}: {problem.reason}"))
            if options["verbosity"]:
                line.show(mail_import.seen)

        # One reader keeps up with the one writer.
        import_messages(mail_import, found, report, partial(map_in_processes, most=1))
        line.clear()
        self.stdout.write(
            f"{mail_import.imported:,} imported, {mail_import.duplicates:,} already there, "
            f"{mail_import.refused:,} not read; {mail_import.labelled:,} labels learned."
        )
        if mail_import.refused:
            raise CommandError("Some mail could not be read, as listed above. The rest is imported.")


def _check_labels(entries: list[IndexEntry]) -> None:
    for entry in entries:
        if entry.label not in Label.values:
            raise CommandError(f"The index labels {entry.path} as {entry.label!r}; a label is spam or ham.")
