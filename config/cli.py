"""The entry point of `manage.py` and of the installed `mailfilter` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Whatever is written holds mail or secrets.
    os.umask(0o077)
    # The arrays here are small, so a pool of BLAS threads would only cost its start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    execute_from_command_line(sys.argv)
