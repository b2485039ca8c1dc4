"""The database's settings: SQLite in the data folder, unless a URL names PostgreSQL."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

_SQLITE_OPTIONS = {
    # Writers queue for the lock as they begin, rather than failing when they first write.
    "transaction_mode": "IMMEDIATE",
    "timeout": 600,
    "init_command": "PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
}
# Or a server that has gone without a word would hold each request, and each probe, for minutes.
_POSTGRESQL_OPTIONS = {"connect_timeout": 10}


def database(url: str, data_dir: Path) -> dict[str, Any]:
    if not url:
        name = data_dir / "mailfilter.sqlite3"
        if not name.exists():
            name.touch(0o600)
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": name,
            "CONN_MAX_AGE": None,
            "OPTIONS": _SQLITE_OPTIONS,
        }
    if url.startswith(("postgres://", "postgresql://")):
        with suppress(ValueError):
            given = dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
            return {**given, "OPTIONS": _POSTGRESQL_OPTIONS | given.get("OPTIONS", {})}
    # The URL is not repeated, as it may hold a password.
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgresql://user:password@host/name, with special characters "
        "percent-encoded. Leave it unset for SQLite."
    )
