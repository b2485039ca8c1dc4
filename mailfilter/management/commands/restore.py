from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from mailfilter.backups import BadArchive, SiteInUse, restore
from mailfilter.triage.core.jobs import finish
from mailfilter.triage.mailbox.indexing import indexing_missing


class Command(BaseCommand):
    help = "Loads an archive that `backup` wrote. A damaged one is refused before anything changes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard all that the site now holds")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            manifest = restore(file, replace=replace)
        except (BadArchive, SiteInUse) as error:
            raise CommandError(f"{error} Nothing was restored.") from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        finish(indexing_missing())
        self.stdout.write(f"Restored {manifest.summary}, as of {manifest.created_at[:19]} UTC.")
