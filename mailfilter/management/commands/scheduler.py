import os
from typing import Any

from django.core.management import BaseCommand

from mailfilter.management.supervisor import end_with_supervisor
from mailfilter.triage.core.queue import celery_app


class Command(BaseCommand):
    help = "Runs Celery's scheduler, which calls the periodic tasks. A site needs exactly one."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_supervisor()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        celery_app().Beat(quiet=True).run()
