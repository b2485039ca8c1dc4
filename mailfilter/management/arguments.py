"""Arguments that several commands take."""

import socket
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection

from mailfilter.mail.mailboxes import (
    BadIndex,
    FoundMessage,
    IndexEntry,
    Unreadable,
    find_messages,
    read_index,
)
from mailfilter.models import Classifier


def add_mail_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER")
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="+",
        type=Path,
        help="an .eml file, a folder, an mbox, a Maildir or a zip",
    )
    parser.add_argument("--index", action="store_true", help="PATH is a corpus index of `label path` lines")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    parser.add_argument("--port", type=port_number, default=8000, help="the web port (default: 8000)")


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def as_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def port_number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def add_users_argument(parser: ArgumentParser) -> None:
    parser.add_argument("users", metavar="USER", nargs="*", help="default: everyone")


def require_database() -> None:
    if User._meta.db_table not in connection.introspection.table_names():
        raise CommandError("This site has no database yet. Run `serve` or `migrate` first.")


def classifiers_of(names: Sequence[str]) -> list[Classifier]:
    require_database()
    classifiers = Classifier.objects.select_related("owner").order_by("pk")
    return list(classifiers.filter(owner__in=[find_user(name) for name in names]) if names else classifiers)


def find_user(name: str) -> User:
    require_database()
    try:
        return User.objects.get(username=name)
    except User.DoesNotExist:
        raise CommandError(f"There is no user named {name!r}. `createsuperuser` adds one.") from None


def index_entries(indexes: Iterable[Path]) -> list[IndexEntry]:
    try:
        return [entry for index in indexes for entry in read_index(index)]
    except BadIndex as error:
        raise CommandError(str(error)) from None


def messages_in(paths: Sequence[Path]) -> Iterator[FoundMessage | Unreadable]:
    for path in paths:
        yield from find_messages(path, settings.MAIL_LIMITS)
