import socket
from argparse import ArgumentParser
from multiprocessing import get_context
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.urls import reverse

from mailfilter.management.arguments import add_address_arguments, as_in_url, port_number, require_free
from mailfilter.management.forking import BESIDE, commands_in
from mailfilter.management.gateway import open_listener
from mailfilter.management.preloading import leave_out_postgres_fields, load_tables, preload
from mailfilter.management.supervisor import Supervisor
from mailfilter.triage.accounts import first_admin

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrates, then runs the web server, the workers, the scheduler and the gateways until stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--spamd-port", type=port_number, help="answer the spamd protocol on loopback")
        parser.add_argument("--lmtp-port", type=port_number, help="take LMTP deliveries on loopback")

    def check(self, *args: Any, **options: Any) -> None:
        # The checks import every view.
        load_tables()
        leave_out_postgres_fields()
        super().check(*args, **options)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        require_free(host, port)
        addresses = {
            "spamd": options["spamd_port"] or settings.SPAMD_LISTEN,
            "lmtp": options["lmtp_port"] or settings.LMTP_LISTEN,
        }
        # Held here, so that a mail server's connection waits while a gateway starts or restarts.
        listeners = {name: open_listener(str(address)) for name, address in addresses.items() if address}
        _migrate()
        setup_path = "" if first_admin.is_claimed() else reverse("setup", args=[first_admin.setup_key()])

        near_host = "localhost" if host in EVERY_ADDRESS else host
        url = settings.SITE_URL or f"http://{as_in_url(near_host)}:{port}"
        gateways = [word for name, one in listeners.items() for word in (BESIDE, name, f"fd:{one.fileno()}")]
        commands = [
            ["web", "--host", host, "--port", str(port), "--skip-checks"],
            ["worker", "--queue", "learning"],
            ["worker", "--queue", "bulk"],
            ["scheduler", BESIDE, "imap"],
            *([gateways[1:]] if gateways else []),
        ]
        preload(name for arguments in commands for name, *_ in commands_in(arguments))
        Supervisor(commands, self.stderr.write).run(
            is_ready=lambda: _is_listening(near_host, port),
            announce=lambda: self._announce(url, setup_path),
        )

    def _announce(self, url: str, setup_path: str) -> None:
        self.stdout.write(f"mailfilter is running at {url}/ with its data in {settings.DATA_DIR}")
        if setup_path:
            self.stdout.write(
                f"Create the first admin account at this one-time link:\n\n  {url}{setup_path}\n\n"
            )
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()


def _migrate() -> None:
    """In a process of its own, since the memory that it takes would stay with ours."""
    connection.ensure_connection()
    connection.close()
    process = get_context("fork").Process(target=call_command, args=["migrate", "--no-input", "-v0"])
    process.start()
    process.join()
    if process.exitcode:
        raise CommandError("The database could not be migrated.")


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True
