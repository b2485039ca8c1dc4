from typing import Any

from celery import current_app
from django.core.management import BaseCommand

from mailfilter.management.supervisor import end_with_supervisor


class Command(BaseCommand):
    help = "Runs Celery's scheduler, which calls the periodic tasks. A site needs exactly one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_supervisor()
        current_app.start(["--quiet", "beat"])
