"""Which client a server drops when too many keep it waiting."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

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


def make_way(clients: Iterable[Client]) -> None:
    """For a new client. One that never spoke goes before one that keeps its connection for later."""
    idle = [client for client in clients if client.is_idle]
    if len(idle) >= MAX_IDLE:
        mute = [client for client in idle if not client.has_spoken]
        min(mute if len(mute) > _NEWCOMERS else idle, key=lambda client: client.last_activity).drop()


def hang_up(connection: socket.socket) -> None:
    """Wakes whatever waits on the socket, which then closes it."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
