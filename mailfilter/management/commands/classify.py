from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes import Unreadable, indexed_messages
from mailfilter.management.arguments import add_mail_arguments, find_user, index_entries, messages_in
from mailfilter.management.progress import printable
from mailfilter.triage.judging import Judge
from mailfilter.triage.reading import read


class Command(BaseCommand):
    help = "Prints the verdict, the spam probability and the path of each message. Stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_mail_arguments(parser)

    def handle(self, *args: Any, user: str, paths: list[Path], index: bool, **options: Any) -> None:
        judge = Judge.load(find_user(user).pk)
        found = indexed_messages(index_entries(paths), settings.MAIL_LIMITS) if index else messages_in(paths)
        refused = 0
        for item in found:
            try:
                if isinstance(item, Unreadable):
                    raise RefusedMail(item.reason)
                judgement = judge.judge(read(item.raw).tokens)
            except RefusedMail as error:
                refused += 1
                self.stderr.write(printable(f"{item.name}: {error}"))
            else:
                self.stdout.write(
                    f"{judgement.verdict}\t{judgement.spam_probability:.6f}\t{printable(item.name)}"
                )
        if refused:
            raise CommandError(f"{refused:,} could not be read, as listed above.")
