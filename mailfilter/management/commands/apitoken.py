from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from mailfilter.management.arguments import find_user
from mailfilter.triage.accounts.api_tokens import LONGEST_NAME, issue_token

_USUAL_NAME = "command line"


class Command(BaseCommand):
    help = "Prints a new API token and nothing else."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("--name", default=_USUAL_NAME, help="what the list of tokens calls it")

    def handle(self, *args: Any, user: str, name: str, **options: Any) -> None:
        self.stdout.write(issue_token(find_user(user), name.strip()[:LONGEST_NAME] or _USUAL_NAME))
