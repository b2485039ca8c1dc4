import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from django.core.management import BaseCommand, CommandError

from mailfilter.management.arguments import find_user
from mailfilter.models import Folder, Place
from mailfilter.triage.transfer.exporting import export


class Command(BaseCommand):
    help = "Writes all of a user's mail, or one list or folder, as mbox."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument("file", metavar="FILE", help="a new file, or - for standard output")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--place", choices=Place.values, help="only this list")
        which.add_argument("--folder", metavar="NAME", help="only this folder")

    def handle(
        self, *args: Any, user: str, file: str, place: str | None, folder: str | None, **options: Any
    ) -> None:
        owner = find_user(user)
        try:
            chosen = None if folder is None else Folder.objects.get(owner=owner, name=folder)
        except Folder.DoesNotExist:
            raise CommandError(f"{user} has no folder named {folder!r}. For a list, use --place.") from None
        entries = export(owner, place, chosen).entries
        try:
            count = _write(entries, sys.stdout.buffer) if file == "-" else _write_new(entries, Path(file))
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        (self.stderr if file == "-" else self.stdout).write(f"{count:,} exported.", str)


def _write_new(entries: Iterable[bytes], path: Path) -> int:
    with path.open("xb") as stream:
        try:
            return _write(entries, stream)
        except BaseException:
            # Part of an mbox would pass for the whole.
            path.unlink()
            raise


def _write(entries: Iterable[bytes], stream: BinaryIO) -> int:
    count = 0
    for entry in entries:
        stream.write(entry)
        count += 1
    stream.flush()
    return count
