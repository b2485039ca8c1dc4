"""What the commands of the listening gateways share."""

import socket
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.gateways.listening import listen_on
from mailfilter.triage.core.memory import keep_heap_small
from mailfilter.triage.mailbox.verdict_log import write_in_background

from .supervisor import end_with_supervisor


class GatewayCommand(BaseCommand):
    requires_system_checks = []
    serve: Callable[[socket.socket], None]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "address", metavar="ADDRESS", help="a port on loopback, HOST:PORT, or a socket's path"
        )

    def handle(self, *args: Any, address: str, **options: Any) -> None:
        end_with_supervisor()
        write_in_background()
        keep_heap_small()
        self.serve(open_listener(address))


def open_listener(address: str) -> socket.socket:
    try:
        return listen_on(address)
    except OSError as error:
        raise CommandError(f"Cannot listen on {address}: {error.strerror or error}") from None
