from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from mailfilter.management.arguments import require_database
from mailfilter.management.progress import printable
from mailfilter.triage.accounts import enrolling, site_mail, staffing
from mailfilter.triage.accounts.inviting import Inviter
from mailfilter.triage.accounts.user_sheet import Sheet, read_sheet, text_of
from mailfilter.triage.core.errors import Refused


class Command(BaseCommand):
    help = "Adds and updates users and their addresses from a CSV file. Running it again changes nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="with the headings user, addresses, role, quota, active"
        )
        parser.add_argument("--dry-run", action="store_true", help="only say what would change")
        parser.add_argument(
            "--encoding",
            type=_encoding,
            default="utf-8",
            help="of a file with no byte order mark, such as cp932 from Japanese Excel (default: utf-8)",
        )
        parser.add_argument(
            "--replace-addresses", action="store_true", help="remove a listed user's other addresses"
        )
        parser.add_argument("--send", action="store_true", help="mail each new user their invitation")

    def handle(
        self, *args: Any, file: Path, encoding: str, dry_run: bool, send: bool, **options: Any
    ) -> None:
        require_database()
        if send and not site_mail.can_send():
            raise CommandError("This site is not set up to send mail. Leave out --send to get the links.")
        sheet = _read(file, encoding)
        if sheet.unused_headings:
            self.stderr.write(printable(f"Columns not used: {', '.join(sheet.unused_headings)}"))
        plan = enrolling.plan(staffing.command_line(), sheet, replaces_addresses=options["replace_addresses"])
        for row in plan.bad_rows:
            self._complain(row.line, row.name, row.reason)
        inviter, refused = Inviter(send), 0
        if dry_run:
            for change in plan.changes:
                self._tell(change)
        else:
            for outcome in enrolling.carry_out(staffing.command_line(), plan):
                refused += bool(outcome.refusal)
                self._report(outcome, inviter)
        bad = len(plan.bad_rows) + refused
        self.stdout.write(
            f"Users {'to change' if dry_run else 'changed'}: {len(plan.changes) - refused:,}; "
            f"already as listed: {plan.unchanged:,}; bad rows: {bad:,}."
        )
        if inviter.has_failed:
            raise CommandError("Not every invitation could be mailed. Pass on the links above.")
        if bad:
            raise CommandError("The users of the bad rows are left as they are. Mend those and run it again.")

    def _report(self, outcome: enrolling.Outcome, inviter: Inviter) -> None:
        if outcome.refusal:
            self._complain(outcome.change.line, outcome.user.username, outcome.refusal)
        elif not outcome.key:
            self._tell(outcome.change)
        elif not outcome.user.is_active:
            self._tell(
                outcome.change, settings.SITE_URL + outcome.key.path, "The link works once they are enabled"
            )
        elif inviter.send(outcome.user, outcome.key):
            self._tell(outcome.change, "Invited by mail")
        else:
            self._tell(outcome.change, settings.SITE_URL + outcome.key.path)

    def _tell(self, change: enrolling.Change, *more: str) -> None:
        self.stdout.write("\t".join([change.user.username, "; ".join(change.in_words), *more]))

    def _complain(self, line: int, name: str, reason: str) -> None:
        self.stderr.write(printable(f"Line {line}{f' ({name})' if name else ''}: {reason}"))


def _read(path: Path, encoding: str) -> Sheet:
    try:
        with path.open("rb") as file:
            return read_sheet(text_of(file, encoding))
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}") from None
    except Refused as refusal:
        raise CommandError(f"{path}: {refusal}") from None


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"there is no text encoding named {name!r}") from None
    return name
