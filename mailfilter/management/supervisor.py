"""Keeps the processes of `serve` running, and stops them together."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from .forking import STOP_SIGNALS, Fork

SUPERVISED = "MAILFILTER_SUPERVISED"
RESTART_PAUSE = 2.0
STOP_SECONDS = 10.0


@dataclass
class Child:
    """A management command in a process of its own. An argument `fd:N` hands it that open socket."""

    arguments: Sequence[str]
    process: Fork | None = None
    started_at: float = 0.0

    def start(self, environment: Mapping[str, str]) -> None:
        self.close()
        self.started_at = time.monotonic()
        self.process = Fork(self.arguments, environment)

    def close(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()


class Supervisor:
    def __init__(self, commands: Iterable[Sequence[str]], report: Callable[[str], None]) -> None:
        self._children = [Child(arguments) for arguments in commands]
        self._report = report
        self._is_stopping = False

    def run(self, is_ready: Callable[[], bool], announce: Callable[[], None]) -> None:
        """Run until a signal asks to stop. `announce` is called once, when `is_ready` first holds."""
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._ask_to_stop)
        is_announced = False
        try:
            while not self._is_stopping:
                for child in self._children:
                    self._keep_running(child)
                if not is_announced and is_ready():
                    is_announced = True
                    announce()
                time.sleep(0.1)
        finally:
            self._stop()

    def _ask_to_stop(self, *_signal: object) -> None:
        self._is_stopping = True

    def _keep_running(self, child: Child) -> None:
        if child.process:
            if child.process.poll() is None or time.monotonic() - child.started_at < RESTART_PAUSE:
                return
            name = " ".join(child.arguments)
            self._report(f"`{name}` ended with status {child.process.returncode}; starting it again.")
        child.start({SUPERVISED: "1"})

    def _stop(self) -> None:
        running = [child.process for child in self._children if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in running:
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def end_with_supervisor() -> None:
    """Have a child stop if `serve` is killed outright, which closes the child's standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(1)

    if os.environ.get(SUPERVISED):
        threading.Thread(target=watch, daemon=True).start()
