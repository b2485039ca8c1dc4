from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.models import Sharer
from mailfilter.triage.classifier.shared.colleagues import is_on
from mailfilter.triage.classifier.shared.publishing import rebuild_shared, turn_and_wait


class Command(BaseCommand):
    help = "Turns the site's shared model on or off, or builds it again. It returns when that is done."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["on", "off", "rebuild"])

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action != "rebuild":
            turn_and_wait(action == "on")
        elif is_on():
            rebuild_shared()
        else:
            raise CommandError("The shared model is off. `shared_model on` builds it.")
        built = f"The shared model is on, with what {Sharer.objects.count():,} users have taught."
        self.stdout.write(built if is_on() else "The shared model is off, and its counts are gone.")
