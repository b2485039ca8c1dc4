from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from mailfilter.management.supervisor import end_with_supervisor
from mailfilter.triage.core.queue import celery_app


class Command(BaseCommand):
    help = "Runs one Celery worker, which does one task at a time."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=list(settings.CELERY_TASK_QUEUES), help="take only this queue")

    def handle(self, *args: Any, queue: str | None, **options: Any) -> None:
        end_with_supervisor()
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        queues = ["--queues", queue] if queue else []
        celery_app().worker_main(["--quiet", "--skip-checks", "worker", "--pool", "solo", *quiet, *queues])
