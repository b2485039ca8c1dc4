"""The entry point of `manage.py` and of the installed `mailfilter` command."""

import gc
import io
import os
import sys
import tempfile
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError


def main() -> None:
    # Whatever is written holds mail or secrets.
    os.umask(0o077)
    # The arrays here are small, so a pool of BLAS threads would only cost its start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Reading mail makes many short-lived lists and few cycles.
    gc.set_threshold(10_000)
    # A name that the terminal's encoding lacks must not end a command halfway.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")
    # Large mail waits in temporary files, and /tmp may be in memory. A bad setting is reported below.
    with suppress(ImproperlyConfigured):
        tempfile.tempdir = os.environ.get("TMPDIR") or str(settings.DATA_DIR)
    try:
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
