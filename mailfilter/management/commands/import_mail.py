import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.core.management.base import OutputWrapper

from mailfilter.mail.mailboxes import FoundMessage, IndexEntry, Unreadable, indexed_messages
from mailfilter.management.arguments import add_mail_arguments, find_user, index_entries
from mailfilter.management.parallel import map_in_processes
from mailfilter.management.progress import ProgressLine, printable
from mailfilter.models import ImportStatus, Label, MailImport
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.core.jobs import ClaimLost
from mailfilter.triage.transfer.importing import finish, import_messages, plan_import, start_import
from mailfilter.triage.transfer.survey import by_position, choose, surveying
from mailfilter.triage.transfer.takeout_restoring import mail_at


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
        parser.add_argument(
            "--keep-folders", action="store_true", help="as --label-by-folder, and keep folders and Archive"
        )
        parser.add_argument(
            "--take",
            action="append",
            type=_folder_and_kind,
            default=[],
            metavar="FOLDER=KIND",
            help="take a folder for good, spam, sent, archive, trash, mixed, skip, folder or folder:NAME",
        )
        parser.add_argument("--dry-run", action="store_true", help="list the folders, and import nothing")

    def handle(
        self, *args: Any, user: str, paths: list[Path], index: bool, label: str, **options: Any
    ) -> None:
        owner = find_user(user)
        entries = index_entries(paths) if index else []
        if not label:
            _check_labels(entries)
        if options["keep_folders"] and (label or index):
            raise CommandError("--keep-folders goes with neither --label nor --index.")
        names = [path.resolve().name for path in paths]
        mail_import = plan_import(owner, names, label, options["label_by_folder"], options["keep_folders"])

        def mail(*, restore: bool) -> Iterable[FoundMessage | Unreadable]:
            if index:
                return indexed_messages(entries, settings.MAIL_LIMITS)
            return mail_at(mail_import, paths, restore=restore)

        is_asked = options["dry_run"] or options["take"]
        if is_asked or not index:
            self._survey(mail_import, mail(restore=False), options["take"], options["verbosity"])
        if is_asked or (mail_import.label_by_folder and options["verbosity"]):
            self._list_folders(mail_import)
        if options["dry_run"]:
            return
        mail_import.total = mail_import.total or len(entries)
        start_import(mail_import)
        found, line = mail(restore=True), ProgressLine(self.stderr, mail_import.total)

        def report(problems: list[Unreadable]) -> None:
            with _even_if_unread(self.stderr):
                for problem in problems:
                    line.clear()
                    self.stderr.write(printable(f"{problem.name}: {problem.reason}"))
                if options["verbosity"]:
                    line.show(mail_import.seen)

        try:
            # One reader keeps up with the one writer.
            import_messages(mail_import, found, report, partial(map_in_processes, most=1))
        except KeyboardInterrupt:
            # The tally may include a batch that was rolled back.
            mail_import.refresh_from_db()
            finish(mail_import, ImportStatus.FAILED)
            raise CommandError(
                "Interrupted. Run the same command to import the rest.", returncode=130
            ) from None
        except ClaimLost:
            raise CommandError("This import was removed while it ran.") from None
        finally:
            line.clear()
            self._summarise(mail_import)
        if mail_import.over_quota:
            raise CommandError(
                f"{mail_import.over_quota:,} did not fit in the storage quota, as listed above. "
                "Make room, then run the same command again."
            )
        if mail_import.refused:
            raise CommandError("Some mail could not be read, as listed above. The rest is imported.")

    def _survey(
        self,
        mail_import: MailImport,
        found: Iterable[FoundMessage | Unreadable],
        takes: list[tuple[str, str]],
        verbosity: int,
    ) -> None:
        line = ProgressLine(self.stderr)
        try:
            for _step in surveying(mail_import, found):
                if verbosity:
                    with _even_if_unread(self.stderr):
                        line.show(mail_import.total)
            choose(mail_import, by_position(mail_import, dict(takes)))
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Nothing was imported.", returncode=130) from None
        except Refused as refusal:
            raise CommandError(printable(str(refusal))) from None
        finally:
            line.clear()

    def _list_folders(self, mail_import: MailImport) -> None:
        rows = mail_import.folders or []
        with _even_if_unread(self.stdout):
            self.stdout.write("Messages  Taken for  Folder")
            for row in rows:
                into = f" -> {row['into']}" if row["into"] not in ("", row["name"]) else ""
                name = printable((row["name"] or "(in no folder)") + into)
                self.stdout.write(f"{row['messages']:>8,}  {row['taken_for']:<9}  {name}")
            if unreadable := mail_import.total - sum(row["messages"] for row in rows):
                self.stdout.write(f"{unreadable:>8,}  cannot be read")

    def _summarise(self, mail_import: MailImport) -> None:
        with _even_if_unread(self.stdout):
            self.stdout.write(
                f"{mail_import.imported:,} imported, {mail_import.duplicates:,} already there, "
                f"{mail_import.unreadable:,} not read; {mail_import.labelled:,} labels learned."
            )
            if mail_import.warning:
                self.stdout.write(mail_import.warning)
            if mail_import.missed_labels:
                self.stdout.write(
                    "This mail has a spam folder or Gmail's labels. To learn from them, "
                    "run the command again with --label-by-folder; it adds no duplicates."
                )


@contextmanager
def _even_if_unread(stream: OutputWrapper) -> Iterator[None]:
    """When the reader of a pipe leaves, as `head` does, the import goes on in silence."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream._out.fileno())


def _folder_and_kind(take: str) -> tuple[str, str]:
    folder, sign, kind = take.rpartition("=")
    if not sign:
        raise ArgumentTypeError("it needs FOLDER=KIND, such as Newsletters=skip")
    return folder, kind


def _check_labels(entries: list[IndexEntry]) -> None:
    for entry in entries:
        if entry.label not in Label.values:
            raise CommandError(f"The index labels {entry.path} as {entry.label!r}; a label is spam or ham.")
