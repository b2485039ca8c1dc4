"""One request a connection. A client's own thread only carries bytes, so a slow one holds up no other."""

import io
import logging
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, NoReturn

from django.conf import settings
from django.db import close_old_connections

from ..listening import FIRST_WORD_SECONDS, MAX_OPEN, drop_one_if_crowded, hang_up
from ..working import PIECE_BYTES, new_spool, submit
from .answering import answer
from .protocol import Exit, Request, SpamdError, spool_request

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 60
_LINGER_SECONDS = 2
_TRY_LATER = SpamdError(Exit.TEMPFAIL, "The filter cannot answer now; try later").reply

_Run = Callable[[Callable[[], None], int], None]


def serve_spamd(listener: socket.socket) -> NoReturn:
    free = threading.Semaphore(MAX_OPEN)
    pool = ThreadPoolExecutor(MAX_OPEN)
    clients: set[_Client] = set()

    def attend(client: _Client) -> None:
        try:
            client.converse(lambda work, size: submit(work, size).result())
        finally:
            clients.remove(client)
            free.release()

    while True:
        # Past the limit, clients wait their turn in the socket's backlog.
        free.acquire()
        client = _Client(listener.accept()[0])
        drop_one_if_crowded(clients.copy())
        clients.add(client)
        pool.submit(attend, client)


def handle(connection: socket.socket) -> None:
    """All in the caller's thread."""
    _Client(connection).converse(lambda work, _size: work())


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.last_activity = time.monotonic()
        self.has_spoken = False
        self.is_idle = True

    def drop(self) -> None:
        self.is_idle = False
        hang_up(self.connection)

    def converse(self, run: _Run) -> None:
        with self.connection, suppress(OSError), new_spool() as message, new_spool() as response:
            try:
                stream = io.BufferedReader(_BeforeDeadline(self, REQUEST_SECONDS))
                request = spool_request(stream, settings.MAIL_LIMITS.message_bytes, message)
                if not self.is_idle:
                    return  # being dropped looks like the end of a message that has no length
                self._require_permission(request)
                self.is_idle = False
                run(lambda: _respond(request, message, response), message.tell())
            except SpamdError as error:
                response.write(error.reply)
            except (TimeoutError, ConnectionError):
                response.write(_TRY_LATER)
            except Exception:
                logger.exception("A spamd request failed.")
                response.write(_TRY_LATER)
            if self.has_spoken:
                self._send(response)

    def _require_permission(self, request: Request) -> None:
        """A socket's permissions say who may teach. A port is open to every account on the machine."""
        is_port = self.connection.family != socket.AF_UNIX
        if request.command == "TELL" and is_port and not settings.SPAMD_ALLOW_TELL:
            raise SpamdError(Exit.UNAVAILABLE, "TELL is off over TCP; see MAILFILTER_SPAMD_ALLOW_TELL")

    def _send(self, response: IO[bytes]) -> None:
        self.last_activity, self.is_idle = time.monotonic(), True
        self.connection.settimeout(REQUEST_SECONDS)
        response.seek(0)
        while piece := response.read(PIECE_BYTES):
            self.connection.sendall(piece)
            self.last_activity = time.monotonic()
        self.connection.shutdown(socket.SHUT_WR)
        # Closing on unread bytes would reset the connection, and the client might lose the reply.
        rest = _BeforeDeadline(self, _LINGER_SECONDS)
        while rest.read(PIECE_BYTES):
            pass


class _BeforeDeadline(io.RawIOBase):
    """A time limit for the whole request, which a client cannot stretch by trickling bytes."""

    def __init__(self, client: _Client, seconds: float) -> None:
        self._client, self._deadline = client, time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        client = self._client
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        client.connection.settimeout(remaining if client.has_spoken else min(remaining, FIRST_WORD_SECONDS))
        if size := client.connection.recv_into(buffer):
            client.last_activity, client.has_spoken = time.monotonic(), True
        return size


def _respond(request: Request, message: IO[bytes], response: IO[bytes]) -> None:
    close_old_connections()
    message.seek(0)
    response.write(answer(replace(request, message=message.read())))
