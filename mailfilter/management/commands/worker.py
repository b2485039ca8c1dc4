import os
import sys
from argparse import ArgumentParser
from typing import Any

from celery.signals import task_postrun
from django.conf import settings
from django.core.management import BaseCommand

from mailfilter.management.supervisor import end_with_supervisor
from mailfilter.triage.core.memory import keep_heap_small, trim_heap
from mailfilter.triage.core.queue import celery_app


class Command(BaseCommand):
    help = "Runs one Celery worker, which does one task at a time."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=list(settings.CELERY_TASK_QUEUES), help="take only this queue")

    def handle(self, *args: Any, queue: str | None, **options: Any) -> None:
        end_with_supervisor()
        if queue == "learning":
            keep_heap_small()
        task_postrun.connect(lambda **_: trim_heap(), weak=False)
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        # Not through Celery's command line, whose imports take 9 MB.
        worker = celery_app().Worker(quiet=True, pool_cls="solo", queues=queue, **alone)
        worker.start()
        sys.exit(worker.exitcode)
