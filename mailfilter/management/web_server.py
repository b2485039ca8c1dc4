"""Waitress, arranged so that a slow client, an idle one or a large message takes no thread from others."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from ipaddress import IPv6Address
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import connections
from waitress.channel import HTTPChannel
from waitress.proxy_headers import proxy_headers_middleware
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ThreadedTaskDispatcher, WSGITask

from mailfilter.gateways.listening import FIRST_WORD_SECONDS, MAX_OPEN, drop_one_if_crowded, hang_up
from mailfilter.mail.limits import MEGABYTE
from mailfilter.triage.core.memory import limiting_large_mail
from mailfilter.triage.mailbox.watching import MOST_WAITING

THREADS = 4
IDLE_SECONDS = 60
STALLED_SECONDS = 600
"""For a download. The system buffers megabytes, so a slow reader shows no progress for minutes."""
_AHEAD_BYTES = MEGABYTE

_serving = threading.local()


def serve_web(application: WSGIApplication, host: str, port: int) -> None:
    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        body = application(environ, start_response)
        return _paced(body, _serving.channel) if getattr(body, "streaming", False) else body

    threads, sockets = _Threads(), dict[int, Any]()
    server = create_server(
        respond,
        sockets,
        _dispatcher=threads,
        host=host,
        port=port,
        ident="mailfilter",
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        clear_untrusted_proxy_headers=False,
        connection_limit=MAX_OPEN + MOST_WAITING,
        asyncore_use_poll=True,
        log_socket_errors=False,
        channel_timeout=STALLED_SECONDS,
        inbuf_overflow=MEGABYTE // 8,
        outbuf_overflow=MEGABYTE // 4,
    )
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
    threads.set_thread_count(THREADS)
    server.run()


class _Threads(ThreadedTaskDispatcher):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._counting = threading.Lock()
        self._count = 0

    def set_thread_count(self, count: int) -> None:
        self._count = count
        super().set_thread_count(count)

    @contextmanager
    def one_more(self) -> Iterator[None]:
        """Stands in for the calling thread."""
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def _add(self, number: int) -> None:
        with self._counting:
            if self._count:  # none while the server stops
                self.set_thread_count(self._count + number)

    def handler_thread(self, number: int) -> None:
        super().handler_thread(number)
        connections.close_all()


class _Task(WSGITask):  # type: ignore[misc]
    def service(self) -> None:
        _serving.channel = self.channel
        with limiting_large_mail(self.channel.server.task_dispatcher.one_more):
            super().service()


class _Channel(HTTPChannel):  # type: ignore[misc]
    task_class = _Task
    has_spoken = False

    def __init__(self, server: Any, *arguments: Any, **options: Any) -> None:
        drop_one_if_crowded(server.active_channels.values())
        super().__init__(server, *arguments, **options)

    @property
    def is_idle(self) -> bool:
        return not self.will_close and bool(self.total_outbufs_len or not self.requests)

    def drop(self) -> None:
        self.will_close = True
        hang_up(self.socket)

    def received(self, data: bytes) -> Any:
        self.has_spoken = True
        return super().received(data)

    def readable(self) -> Any:
        """Asked at least once a second. Waitress's own time limit never ends a client that does not read."""
        if self.requests and not self.total_outbufs_len:
            return False  # at once, as hundreds may be waiting for changes
        patience = IDLE_SECONDS if self.has_spoken else FIRST_WORD_SECONDS
        silence = time.time() - self.last_activity
        if self.is_idle and silence > (STALLED_SECONDS if self.total_outbufs_len else patience):
            self.drop()
        return super().readable()

    def service(self) -> None:
        # Between pipelined requests, the thread waits for the client to read.
        with self.server.task_dispatcher.one_more() if len(self.requests) > 1 else nullcontext():
            super().service()


def _paced(body: Any, channel: _Channel) -> Iterator[bytes]:
    """While it waits for its reader, a download holds no message in memory and no database connection."""
    with closing(body), channel.server.task_dispatcher.one_more():
        pieces = iter(body)
        while channel.connected:
            with limiting_large_mail():
                if (piece := next(pieces, None)) is None:
                    return
                yield piece
                del piece
                yield b""  # waitress holds a piece until it is given the next
            if channel.total_outbufs_len > _AHEAD_BYTES:
                connections.close_all()
                with channel.outbuf_lock:
                    # It wakes us whenever it has sent some, and when the connection ends.
                    channel.outbuf_lock.wait_for(lambda: channel.total_outbufs_len < _AHEAD_BYTES // 4)


PROXY_HEADERS = {"x-forwarded-for", "x-forwarded-proto"}


def behind_proxy(application: WSGIApplication, address: str) -> WSGIApplication:
    """With no address, every request loses its proxy headers."""
    believing = proxy_headers_middleware(application, _plain(address) or None, 1, PROXY_HEADERS)

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["REMOTE_ADDR"] = _plain(environ["REMOTE_ADDR"])
        return cast(Iterable[bytes], believing(environ, start_response))

    return respond


def _plain(address: str) -> str:
    """An IPv6 socket shows an IPv4 peer as `::ffff:127.0.0.1`, and waitress compares addresses as text."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed)
