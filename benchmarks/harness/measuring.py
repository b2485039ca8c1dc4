import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from statistics import median

import psutil  # type: ignore[import-untyped]


def median_seconds(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each job's wall time. The jobs take turns, so that other load on the machine falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def peak_megabytes(process: "subprocess.Popen[bytes]") -> float:
    """The most that a process and its children held at once, until it ends. Shared pages count once.

    Watching slows the process, so a run is either watched or timed.
    """
    root = psutil.Process(process.pid)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            usages = [member.memory_full_info() for member in [root, *root.children(recursive=True)]]
            peak = max(peak, sum(getattr(usage, "pss", usage.rss) for usage in usages))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak / 1e6
