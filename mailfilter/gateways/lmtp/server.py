"""The conversation with the mail server."""

import asyncio
import logging
import re
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import Envelope, Session, syntax
from django.conf import settings
from django.db import close_old_connections

from mailfilter.mail.limits import MEGABYTE

from ..listening import MAX_CONNECTIONS
from .forwarding import Forwarding
from .storing import Storing

logger = logging.getLogger(__name__)

MAX_RECIPIENTS = 1000
IDLE_SECONDS = 300
LARGEST_PASSED_ON = 200 * MEGABYTE
"""Mail that is too large to judge is still passed on. It is held in memory meanwhile."""
_TRY_LATER = "451 4.3.0 The filter cannot take mail now; try later"
_BAD_ADDRESS = "553 5.1.3 The address holds a control character"
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_WITHOUT_STATUS = re.compile(r"^(([245])\d\d[ -])(?!\2\.\d{1,3}\.\d{1,3}\b)", re.MULTILINE)


def serve_lmtp(listener: socket.socket) -> None:
    async def run() -> None:
        loop = asyncio.get_running_loop()
        # A thread each, so that a slow delivery holds up no other connection.
        loop.set_default_executor(ThreadPoolExecutor(MAX_CONNECTIONS))
        server = await loop.create_server(_Connection, sock=listener)
        await server.serve_forever()

    asyncio.run(run())


class _Connection(LMTP):
    open_now = 0

    def __init__(self) -> None:
        size = settings.MAIL_LIMITS.message_bytes
        if settings.LMTP_FORWARD:
            size = max(size, LARGEST_PASSED_ON)
        # Real mail breaks the limit of 1,000 bytes a line.
        self.line_length_limit = size
        self._replies_owed = 0
        self._is_counted = self._is_greeting = False
        super().__init__(
            _Handler(Forwarding if settings.LMTP_FORWARD else Storing),
            data_size_limit=size,
            enable_SMTPUTF8=True,
            hostname=socket.gethostname(),
            ident="mailfilter",
            timeout=IDLE_SECONDS,
        )

    def connection_made(self, transport: Any) -> None:
        if _Connection.open_now >= MAX_CONNECTIONS:
            transport.write(b"421 4.3.2 Too many connections; try later\r\n")
            transport.close()
            return
        _Connection.open_now += 1
        self._is_counted = True
        super().connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._is_counted:
            _Connection.open_now -= 1
            super().connection_lost(error)

    @syntax("LHLO hostname")
    async def smtp_LHLO(self, arg: str) -> None:
        self._is_greeting = True
        try:
            await super().smtp_LHLO(arg)
        finally:
            self._is_greeting = False

    async def push(self, status: Any) -> None:
        # RFC 2034 §3: every reply but the greetings has an enhanced status. aiosmtpd's own lack it.
        if not (self._is_greeting or status.startswith("220")):
            status = _WITHOUT_STATUS.sub(r"\1\2.0.0 ", status)
        # RFC 2033 §4.2: after the data each recipient gets a reply, even when aiosmtpd refuses it itself.
        replies = [status] * max(self._replies_owed, 1)
        self._replies_owed = len(self.envelope.rcpt_tos) if status.startswith("354") and self.envelope else 0
        await super().push("\r\n".join(replies))

    async def answer_recipient(self, status: str) -> None:
        """At once, so that if we die the mail server sends again only to those who are left."""
        owed, self._replies_owed = self._replies_owed, 0
        await self.push(status)
        self._replies_owed = owed - 1
        self._reset_timeout()


class _Handler:
    def __init__(self, delivery: type[Forwarding | Storing]) -> None:
        self._delivery = delivery

    async def handle_EHLO(
        self, server: LMTP, session: Session, envelope: Envelope, hostname: str, lines: list[str]
    ) -> list[str]:
        session.host_name = hostname
        return [*lines[:-1], "250-PIPELINING", "250-ENHANCEDSTATUSCODES", lines[-1]]

    async def handle_MAIL(
        self, server: LMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if _CONTROL.search(address):
            return _BAD_ADDRESS
        envelope.mail_from, envelope.mail_options = address, options
        return "250 2.1.0 OK"

    async def handle_RCPT(
        self, server: LMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if len(envelope.rcpt_tos) >= MAX_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        if _CONTROL.search(address):
            return _BAD_ADDRESS
        status = await _in_thread(self._begin(envelope).check, address)
        if status.startswith("2"):
            envelope.rcpt_tos.append(address)
        return status

    async def handle_DATA(self, server: _Connection, session: Session, envelope: Envelope) -> str:
        delivery = self._begin(envelope)
        *others, last = envelope.rcpt_tos
        for address in others:
            await server.answer_recipient(await _in_thread(delivery.deliver, address))
        return await _in_thread(delivery.deliver, last)

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd would answer 500, and the mail would bounce."""
        logger.error("An LMTP command failed.", exc_info=error)
        return _TRY_LATER

    def _begin(self, envelope: Envelope) -> Forwarding | Storing:
        sender = "" if envelope.mail_from == "<>" else envelope.mail_from or ""
        return self._delivery(sender, envelope.mail_options, envelope.original_content or b"")


async def _in_thread(step: Callable[..., str], *arguments: object) -> str:
    def run() -> str:
        try:
            close_old_connections()
            return step(*arguments)
        except Exception:
            logger.exception("LMTP delivery failed.")
            return _TRY_LATER

    return await asyncio.to_thread(run)
