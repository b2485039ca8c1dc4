"""One request a connection, on a bounded pool of threads."""

import io
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NoReturn

from django.conf import settings
from django.db import close_old_connections

from ..listening import MAX_CONNECTIONS
from .answering import answer
from .protocol import Exit, SpamdError, read_request

logger = logging.getLogger(__name__)

REQUEST_SECONDS = 60
_LINGER_SECONDS = 2


class _BeforeDeadline(io.RawIOBase):
    """A time limit for the whole request, which a client cannot stretch by trickling bytes."""

    def __init__(self, connection: socket.socket, seconds: float) -> None:
        self._connection, self._deadline = connection, time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(remaining)
        return self._connection.recv_into(buffer)


def serve_spamd(listener: socket.socket) -> NoReturn:
    free = threading.Semaphore(MAX_CONNECTIONS)
    pool = ThreadPoolExecutor(MAX_CONNECTIONS)
    while True:
        # Past the limit, clients wait their turn in the socket's backlog.
        free.acquire()
        connection, _peer = listener.accept()
        pool.submit(handle, connection).add_done_callback(lambda _: free.release())


def handle(connection: socket.socket) -> None:
    with connection, suppress(OSError):
        response = _respond(io.BufferedReader(_BeforeDeadline(connection, REQUEST_SECONDS)))
        connection.settimeout(REQUEST_SECONDS)
        connection.sendall(response)
        connection.shutdown(socket.SHUT_WR)
        # Closing on unread bytes would reset the connection, and the client might lose the reply.
        rest = _BeforeDeadline(connection, _LINGER_SECONDS)
        while rest.read(65536):
            pass


def _respond(stream: io.BufferedIOBase) -> bytes:
    try:
        request = read_request(stream, settings.MAIL_LIMITS.message_bytes)
        close_old_connections()
        return answer(request)
    except SpamdError as error:
        return error.reply
    except Exception:
        logger.exception("A spamd request failed.")
        return SpamdError(Exit.TEMPFAIL, "The filter cannot answer now; try later").reply
