import signal
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.core.wsgi import get_wsgi_application

from mailfilter.management.arguments import add_address_arguments, as_in_url, require_free
from mailfilter.management.supervisor import end_with_supervisor
from mailfilter.management.web_server import behind_proxy, serve_web
from mailfilter.triage.core.memory import keep_heap_small
from mailfilter.triage.mailbox.verdict_log import write_in_background


class Command(BaseCommand):
    help = "Runs the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        end_with_supervisor()
        require_free(host, port)
        settings.ALLOWED_HOSTS.append(as_in_url(host))
        # On SystemExit waitress lets the requests in hand finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        write_in_background()
        keep_heap_small()
        serve_web(behind_proxy(get_wsgi_application(), settings.PROXY_ADDRESS), host, port)
