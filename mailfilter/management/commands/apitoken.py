from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.management.arguments import find_user
from mailfilter.models import TokenScope
from mailfilter.triage.accounts.api_tokens import LONGEST_NAME, issue_token
from mailfilter.triage.core.errors import Refused

_USUAL_NAME = "command line"


class Command(BaseCommand):
    help = "Prints a new API token and nothing else."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--name", default=_USUAL_NAME, help="what the list of tokens calls it")
        parser.add_argument(
            "--scope",
            choices=TokenScope.values,
            default=TokenScope.WRITE.value,
            help="the most that it may do (default: write)",
        )
        parser.add_argument("--days", type=int, help="until it expires (default: never)")

    def handle(self, *args: Any, user: str, name: str, scope: str, days: int | None, **options: Any) -> None:
        name = name.strip()[:LONGEST_NAME] or _USUAL_NAME
        try:
            self.stdout.write(issue_token(find_user(user), name, scope, days))
        except Refused as refusal:
            raise CommandError(refusal) from None
