from typing import Any

from django.core.management import BaseCommand

from mailfilter.gateways.imap.running import run_accounts
from mailfilter.management.supervisor import end_with_supervisor


class Command(BaseCommand):
    help = "Keeps every mail account in step with its IMAP server."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_supervisor()
        run_accounts()
