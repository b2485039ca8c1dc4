"""500 quiet mail accounts on a PostgreSQL with default settings: connections, CPU, memory and the site."""

import statistics
import time

import psycopg

from tests.support.postgres import Postgres, new_database
from tests.support.quiet_imap import QuietImap
from tests.support.site import Site, SiteUser

from .harness.sites import scratch_folder
from .harness.tables import print_table

ACCOUNTS = 500
IDLE_SECONDS = 30
"""One poll of every account."""
GIVE_UP_SECONDS = 300
_SYNCED = "SELECT COUNT(last_synced_at) FROM mailfilter_mailaccount WHERE failure = ''"
_CONNECTIONS = (
    "SELECT COUNT(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
)


class _Watch:
    """Asks the site for a list once a second, and counts the database's connections."""

    def __init__(self, database: psycopg.Connection[tuple[int]], user: SiteUser) -> None:
        self._database, self._user = database, user
        self.connections: list[int] = []
        self.reply_seconds: list[float] = []

    def count(self, query: str) -> int:
        [(number,)] = self._database.execute(query.encode())
        return number

    def look(self) -> None:
        started = time.monotonic()
        self._user.get("messages/")
        self.reply_seconds.append(time.monotonic() - started)
        self.connections.append(self.count(_CONNECTIONS))
        time.sleep(1)


def run() -> None:
    with scratch_folder() as scratch, Postgres(is_durable=True) as postgres, QuietImap(scratch) as server:
        url = new_database(postgres.url)
        site = Site(scratch, DATABASE_URL=url, **server.settings)
        with site, psycopg.connect(url, autocommit=True) as database:
            watch = _Watch(database, site.add_user())
            started = time.monotonic()
            server.add_accounts(site, [f"quiet{number}" for number in range(ACCOUNTS)])
            while watch.count(_SYNCED) < ACCOUNTS and time.monotonic() - started < GIVE_UP_SECONDS:
                watch.look()
            process, idle_from = site.child("imap"), time.monotonic()
            process.cpu_percent()
            while time.monotonic() - idle_from < IDLE_SECONDS:
                watch.look()
            rows = [
                ["Accounts syncing", f"{watch.count(_SYNCED)}"],
                ["Seconds to add and sync them all", f"{idle_from - started:.0f}"],
                ["Most database connections, whole site", f"{max(watch.connections)}"],
                ["Idle CPU of the sync, % of a core", f"{process.cpu_percent():.0f}"],
                ["Memory of the sync, MB", f"{process.memory_info().rss / 1e6:.0f}"],
                ["`GET messages/`, median ms", f"{statistics.median(watch.reply_seconds) * 1000:.0f}"],
                ["`GET messages/`, slowest ms", f"{max(watch.reply_seconds) * 1000:.0f}"],
            ]
    print_table(f"{ACCOUNTS} mail accounts", ["", "Measured"], rows)


if __name__ == "__main__":
    run()
