"""Runs a library on hostile input in a process of its own: only that can be stopped whatever it does."""

import os
import runpy
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

MAX_PROCESSOR_SECONDS = 3
MAX_MEMORY_BYTES = 512 * 1024 * 1024


def run_confined(program: Path, content: bytes, *arguments: str, seconds: float) -> tuple[bytes, bool]:
    """What `program` writes when it is given `content`, and whether it ended well."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__, program, *arguments],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            | {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ},
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        return error.stdout or b"", False
    except OSError:
        return b"", False
    return done.stdout, done.returncode == 0


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_PROCESSOR_SECONDS, MAX_PROCESSOR_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
