"""Empty, migrated databases to copy, since migrating takes longer than most tests."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import django
import psycopg

ROOT = Path(__file__).resolve().parents[2]
_MIGRATIONS = [path.read_bytes() for path in sorted(ROOT.glob("mailfilter/migrations/*.py"))]
NAME = "template_" + hashlib.sha256(b"".join([django.__version__.encode(), *_MIGRATIONS])).hexdigest()[:16]
FOLDER = Path(tempfile.gettempdir()) / f"mailfilter-{os.getuid()}-{NAME}"
DATABASE = "mailfilter.sqlite3"


def fill_if_empty(environment):
    """Give the site that has this environment its tables, unless it has some."""
    if url := environment.get("DATABASE_URL"):
        _fill_postgresql(url, environment)
    elif not (data := Path(environment["MAILFILTER_DATA_DIR"])).joinpath(DATABASE).exists():
        with _one_at_a_time():
            if not (FOLDER / "made").exists():
                _migrate(environment, "")
                (FOLDER / "made").touch()
        data.mkdir(0o700, parents=True, exist_ok=True)
        shutil.copy(FOLDER / DATABASE, data)


def _fill_postgresql(url, environment):
    server, _, name = url.rpartition("/")
    with psycopg.connect(url) as connection:
        if connection.execute("SELECT to_regclass('django_migrations')").fetchone()[0]:
            return
    with _one_at_a_time(), psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [NAME]).fetchone():
            connection.execute(f"CREATE DATABASE {NAME}")
            _migrate(environment, f"{server}/{NAME}")
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {NAME}")


def _migrate(environment, url):
    environment = environment | {"MAILFILTER_DATA_DIR": str(FOLDER), "DATABASE_URL": url}
    command = [sys.executable, ROOT / "manage.py", "migrate", "--verbosity", "0", "--skip-checks"]
    subprocess.run(command, env=environment, cwd=ROOT, check=True)


@contextmanager
def _one_at_a_time():
    FOLDER.mkdir(0o700, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
