"""Where a server listens, and which client it drops when too many keep it waiting.

Neither gateway's protocol has a password, so a bare port means loopback.
"""

import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

MAX_CONNECTIONS = 32
"""Those whose mail is worked on at once."""
_BACKLOG = 1024


def listen_on(address: str) -> socket.socket:
    """`PORT`, `HOST:PORT`, a Unix socket's path, or `fd:N` for one that is open. Raises `OSError`."""
    if "/" in address:
        return _unix_socket(Path(address))
    host, port = host_and_port(address)
    if host == "fd":
        return socket.socket(fileno=port)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=_BACKLOG)


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise OSError(0, "give a port, HOST:PORT, or the path of a socket")
    return host.strip("[]") or "127.0.0.1", int(port)


def _unix_socket(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)):
                path.unlink()
    listener.bind(str(path))
    # The mail server reaches it as a member of our group.
    path.chmod(0o660)
    listener.listen(_BACKLOG)
    return listener


MAX_OPEN = 300
MAX_IDLE = 200
FIRST_WORD_SECONDS = 15
"""For a new client to send anything."""
_NEWCOMERS = 32
"""So many may have only just connected."""


class Client(Protocol):
    last_activity: float
    has_spoken: bool

    @property
    def is_idle(self) -> bool:
        """The server waits for it, to send or to read, and has not dropped it."""

    def drop(self) -> None: ...


def drop_one_if_crowded(clients: Iterable[Client]) -> None:
    """For a new client. One that never spoke goes before one that keeps its connection for later."""
    idle = [client for client in clients if client.is_idle]
    if len(idle) >= MAX_IDLE:
        mute = [client for client in idle if not client.has_spoken]
        min(mute if len(mute) > _NEWCOMERS else idle, key=lambda client: client.last_activity).drop()


def hang_up(connection: socket.socket) -> None:
    """Wakes whatever waits on the socket, which then closes it."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
