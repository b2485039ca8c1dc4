"""Runs management commands in a copy of this process, so that the two share what has been imported."""

import atexit
import gc
import logging
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NoReturn

from django.core.management import call_command, execute_from_command_line
from django.db import connections

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
BESIDE = "+"
"""Among the arguments, it begins another command for the same process."""


class Fork:
    """Has the methods of `subprocess.Popen` that stop a process and wait for it."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.args = arguments
        self.returncode: int | None = None
        connections.close_all()
        sys.stdout.flush()
        # Otherwise the child's collector would walk, and so copy, all that it inherits.
        gc.freeze()
        reading, writing = os.pipe()
        # Until the child has dropped our handlers, which would swallow a request to stop.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.pid = os.fork()
            if not self.pid:
                _run(arguments, environment, reading)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(reading)
        self.stdin = os.fdopen(writing, "wb")

    def poll(self) -> int | None:
        if self.returncode is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        start = time.monotonic()
        while (status := self.poll()) is None:
            if timeout is not None and time.monotonic() - start > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.02)
        return status

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def commands_in(arguments: Sequence[str]) -> list[list[str]]:
    return [list(words) for is_sign, words in groupby(arguments, BESIDE.__eq__) if not is_sign]


def _run(arguments: Sequence[str], environment: Mapping[str, str], stdin: int) -> NoReturn:
    """Never returns, as the frames above it are the parent's."""
    status = 1
    try:
        atexit._clear()
        _leave_parent(arguments, stdin)
        os.environ.update(environment)
        first, *others = commands_in(arguments)
        for command in others:
            threading.Thread(target=_run_beside, args=[command], daemon=True).start()
        execute_from_command_line([sys.argv[0], *first])
        status = 0
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else int(request.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)


def _run_beside(command: Sequence[str]) -> None:
    """If it ends, so does the process, which can then be started again whole."""
    try:
        call_command(*command)
    except Exception:
        logging.getLogger(__name__).exception("`%s` failed.", command[0])
    finally:
        os._exit(1)


def _leave_parent(arguments: Sequence[str], stdin: int) -> None:
    # Ctrl-C reaches only the parent, which then asks once.
    os.setsid()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    os.dup2(stdin, 0)
    handed = {int(argument[3:]) for argument in arguments if argument.startswith("fd:")}
    for descriptor in {int(path.name) for path in Path("/dev/fd").iterdir()} - {0, 1, 2, *handed}:
        with suppress(OSError):
            os.close(descriptor)
    # Every copy has the parent's command line, so `ps -e` and `top` need a name to tell them apart.
    names = [command[-1 if "--queue" in command else 0] for command in commands_in(arguments)]
    with suppress(OSError):
        Path("/proc/self/comm").write_text(f"mf-{BESIDE.join(names)}")
