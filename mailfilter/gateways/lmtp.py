"""Delivery into users' inboxes by LMTP (RFC 2033)."""

import asyncio
import logging
import socket
from collections.abc import Callable
from typing import Any

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import Envelope, Session
from django.conf import settings
from django.db import close_old_connections

from mailfilter.mail.errors import OverLimit, RefusedMail
from mailfilter.models import Door
from mailfilter.triage.accounts.recipients import find_recipient
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.receiving import receive

from .listening import MAX_CONNECTIONS

logger = logging.getLogger(__name__)

MAX_RECIPIENTS = 1000
IDLE_SECONDS = 300
_NO_SUCH_USER = "550 5.1.1 No such user here"
_TRY_LATER = "451 4.3.0 The filter cannot take mail now; try later"


def serve_lmtp(listener: socket.socket) -> None:
    async def run() -> None:
        server = await asyncio.get_running_loop().create_server(_Connection, sock=listener)
        await server.serve_forever()

    asyncio.run(run())


class _Connection(LMTP):
    open_now = 0

    def __init__(self) -> None:
        size = settings.MAIL_LIMITS.message_bytes
        # Real mail breaks the limit of 1,000 bytes a line.
        self.line_length_limit = size
        self._replies_owed = 0
        self._is_counted = False
        super().__init__(
            _Handler(),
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

    async def push(self, status: Any) -> None:
        """Section 4.2: after the data, each recipient gets a reply, even when aiosmtpd refuses it itself."""
        if self._replies_owed and "\r\n" not in status:
            status = "\r\n".join([status] * self._replies_owed)
        is_go_ahead = isinstance(status, str) and status.startswith("354")
        self._replies_owed = len(self.envelope.rcpt_tos) if is_go_ahead and self.envelope else 0
        await super().push(status)


class _Handler:
    async def handle_RCPT(
        self, server: LMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if len(envelope.rcpt_tos) >= MAX_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        status = await _in_thread(lambda: "250 2.1.5 OK" if find_recipient(address) else _NO_SUCH_USER)
        if status.startswith("250"):
            envelope.rcpt_tos.append(address)
        return status

    async def handle_DATA(self, server: LMTP, session: Session, envelope: Envelope) -> str:
        raw = envelope.original_content or b""
        return "\r\n".join([await _in_thread(_deliver, address, raw) for address in envelope.rcpt_tos])


def _deliver(address: str, raw: bytes) -> str:
    if (owner := find_recipient(address)) is None:
        return _NO_SUCH_USER
    try:
        receipt = receive(owner, raw, Door.LMTP)
    except RefusedMail as refusal:
        return f"{'552 5.3.4' if isinstance(refusal, OverLimit) else '554 5.6.0'} {refusal}"
    except Refused:
        return "452 4.2.2 The mailbox is full; try later"
    return f"250 2.0.0 Stored as {receipt.message.verdict}"


async def _in_thread(step: Callable[..., str], *arguments: object) -> str:
    def run() -> str:
        try:
            close_old_connections()
            return step(*arguments)
        except Exception:
            logger.exception("LMTP delivery failed.")
            return _TRY_LATER

    return await asyncio.to_thread(run)
