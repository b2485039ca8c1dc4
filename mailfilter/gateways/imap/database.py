"""Accounts share a few database connections, and hold none while they wait for a mail server."""

from django.db import DEFAULT_DB_ALIAS, connection, connections
from imapclient import IMAPClient

CONNECTIONS = 8
WAIT_SECONDS = 600


def share_connections() -> None:
    """Threads started from now on draw on one pool. The caller keeps its own connection, and its locks."""
    if connection.vendor == "postgresql":
        own = connection.settings_dict
        pool = {"min_size": 0, "max_size": CONNECTIONS, "timeout": WAIT_SECONDS}
        pooled = own | {"CONN_MAX_AGE": 0, "OPTIONS": own["OPTIONS"] | {"pool": pool}}
        connections.settings[DEFAULT_DB_ALIAS] = pooled


def release() -> None:
    """The next query takes a connection again."""
    if not connection.in_atomic_block:
        connection.close()


def release_at_each_command(client: IMAPClient) -> None:
    """So that slow servers cannot use up the pool. SQLite has none, and is costly to open."""
    if "pool" not in connection.settings_dict["OPTIONS"]:
        return
    send = client._imap.send

    def release_and_send(data: bytes) -> None:
        release()
        send(data)

    client._imap.send = release_and_send
