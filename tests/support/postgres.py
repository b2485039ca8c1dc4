"""A PostgreSQL server of the test run's own. As a script, it runs a command with `TEST_DATABASE_URL` set."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psycopg

from .services import free_port, require


class Postgres:
    def __init__(self, *, is_durable=False):
        self.programs = Path(
            require("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
        ).parent
        # Not under pytest's folder, which the server's unprivileged user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.user = "nobody" if os.geteuid() == 0 else None
        self.port = free_port()
        self.url = f"postgresql://mailfilter@127.0.0.1:{self.port}/postgres"
        self.options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={is_durable}"

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "mailfilter", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", self.options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


def new_database(server_url):
    """The URL of an empty database on that server."""
    name = f"site_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


if __name__ == "__main__":
    with Postgres() as server:
        sys.exit(
            subprocess.run(
                sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": server.url}, check=False
            ).returncode
        )
