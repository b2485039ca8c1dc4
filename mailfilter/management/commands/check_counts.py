from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.management.arguments import add_users_argument, classifiers_of
from mailfilter.triage.classifier.auditing import discrepancies
from mailfilter.triage.classifier.shared.auditing import shared_discrepancies
from mailfilter.triage.classifier.shared.colleagues import is_on


class Command(BaseCommand):
    help = "Checks that token counts equal the sum of lessons. Exits with status 1 if they do not."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_users_argument(parser)

    def handle(self, *args: Any, users: list[str], **options: Any) -> None:
        classifiers = classifiers_of(users)
        faulty = 0
        for classifier in classifiers:
            if found := discrepancies(classifier.pk):
                faulty += 1
                self.stdout.write(f"{classifier.owner}, {classifier.kind}: these differ: {', '.join(found)}.")
        if faulty:
            raise CommandError(
                f"{faulty} of {len(classifiers)} classifiers are wrong. `rebuild_counts` mends them."
            )
        self.stdout.write(f"Counts equal the sum of lessons in all {len(classifiers)} classifiers.")
        if not users and (found := shared_discrepancies()):
            raise CommandError(
                f"In the shared model these differ: {', '.join(found)}. `shared_model rebuild` mends them."
            )
        if not users and is_on():
            self.stdout.write("The shared model equals the sum of its users' parts.")
