"""Finding the programs that some tests need."""

import os
import shutil
import socket
import time
from contextlib import suppress

import psutil
import pytest


def require(program, *other_folders):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    search_path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", *map(str, other_folders)])
    if found := shutil.which(program, path=search_path):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{program} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=60, pause=0.05):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


def kill_with_children(process):
    """As a power cut would. Returns when none of them runs."""
    if process.poll() is not None:
        return
    # Each is halted before its children are listed, as one born later would live on and hold the sockets.
    halted = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    family = [psutil.Process(process.pid)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.suspend()
            wait_for(lambda member=member: member.status() in halted, pause=0.001)
            family.extend(member.children())
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
    for member in family:
        with suppress(psutil.NoSuchProcess):
            wait_for(lambda member=member: member.status() == psutil.STATUS_ZOMBIE)
