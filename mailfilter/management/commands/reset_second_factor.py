from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from mailfilter.management.arguments import find_user
from mailfilter.triage.accounts import staffing


class Command(BaseCommand):
    help = "Removes a user's authenticator app, passkeys and recovery codes, and ends their sessions."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", help="the user's name")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        staffing.reset_second_factor(staffing.command_line(), find_user(user))
        self.stdout.write("The second factor is removed.")
