from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from mailfilter.management.arguments import add_users_argument, classifiers_of
from mailfilter.triage.classifier.rebuilding import rebuild


class Command(BaseCommand):
    help = "Learns the counts again from the lessons, with today's tokeniser. The site may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_users_argument(parser)

    def handle(self, *args: Any, users: list[str], **options: Any) -> None:
        classifiers = classifiers_of(users)
        for classifier in classifiers:
            rebuild(classifier.pk)
        self.stdout.write(f"Rebuilt {len(classifiers)} classifiers.")
