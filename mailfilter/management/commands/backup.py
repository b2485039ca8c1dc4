import os
from argparse import ArgumentParser
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.backups import back_up
from mailfilter.management.arguments import require_database


class Command(BaseCommand):
    help = "Writes the whole site to one archive. The site may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        require_database()
        try:
            # An earlier backup of this name is replaced only by a whole one.
            with NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete=False) as draft:
                try:
                    manifest = back_up(draft)
                    draft.flush()
                    os.fsync(draft.fileno())
                    Path(draft.name).replace(file)
                finally:
                    Path(draft.name).unlink(missing_ok=True)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Saved {manifest.summary} to {file}.")
