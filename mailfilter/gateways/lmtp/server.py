"""The conversation with the mail server."""

import asyncio
import logging
import re
import socket
import time
from collections.abc import Callable
from functools import cache
from typing import IO, Any, ClassVar

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import Envelope, Session, syntax
from django.conf import settings
from django.db import close_old_connections

from mailfilter.mail.limits import MEGABYTE

from ..listening import FIRST_WORD_SECONDS, MAX_OPEN, drop_one_if_crowded
from ..working import PIECE_BYTES, Result, new_spool, submit
from .copies import store_in_background
from .data import received_pieces
from .forwarding import Forwarding
from .storing import Storing

logger = logging.getLogger(__name__)

MAX_RECIPIENTS = 1000
IDLE_SECONDS = 300
LARGEST_PASSED_ON = 200 * MEGABYTE
"""Mail that is too large to judge is still passed on. It is held in memory meanwhile."""
_TRY_LATER = "451 4.3.0 The filter cannot take mail now; try later"
_TOO_MANY = b"421 4.3.2 Too many connections; try later\r\n"
_BAD_ADDRESS = "553 5.1.3 The address holds a control character"
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_WITHOUT_STATUS = re.compile(r"^(([245])\d\d[ -])(?!\2\.\d{1,3}\.\d{1,3}\b)", re.MULTILINE)


def serve_lmtp(listener: socket.socket) -> None:
    async def run() -> None:
        server = await asyncio.get_running_loop().create_server(_Connection, sock=listener)
        await server.serve_forever()

    store_in_background()
    asyncio.run(run())


class _Connection(LMTP):
    line_length_limit = PIECE_BYTES
    _open: ClassVar[set["_Connection"]] = set()

    def __init__(self) -> None:
        size = settings.MAIL_LIMITS.message_bytes
        if settings.LMTP_FORWARD:
            size = max(size, LARGEST_PASSED_ON)
        self.size_limit = size
        self.delivery = Forwarding if settings.LMTP_FORWARD else Storing
        self.last_activity = time.monotonic()
        self.is_idle = True
        self.has_spoken = self._is_greeting = False
        super().__init__(
            _Handler(),
            data_size_limit=size,
            enable_SMTPUTF8=True,
            hostname=socket.gethostname(),
            ident="mailfilter",
            timeout=IDLE_SECONDS,
        )

    def connection_made(self, transport: Any) -> None:
        drop_one_if_crowded(self._open)
        if len(self._open) >= MAX_OPEN:
            transport.write(_TOO_MANY)
            transport.close()
            return
        self._open.add(self)
        super().connection_made(transport)
        self._reset_timeout(FIRST_WORD_SECONDS)

    def connection_lost(self, error: Exception | None) -> None:
        self._open.discard(self)
        if self.session:
            super().connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self.last_activity, self.has_spoken = time.monotonic(), True
        super().data_received(data)

    def drop(self) -> None:
        self._open.discard(self)
        self._writer.write(_TOO_MANY)
        self._writer.transport.abort()

    @syntax("LHLO hostname")
    async def smtp_LHLO(self, arg: str) -> None:
        self._is_greeting = True
        try:
            await super().smtp_LHLO(arg)
        finally:
            self._is_greeting = False

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        """aiosmtpd's own keeps an object for each line, which costs 50 times a message of short ones."""
        if arg or not (self.envelope and self.envelope.rcpt_tos):
            await super().smtp_DATA(arg)  # refuses it
            return
        envelope, self.envelope, size = self.envelope, Envelope(), 0
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        with new_spool() as message:
            refusal = ""
            async for piece in received_pieces(self._reader):
                if (size := size + len(piece)) > self.size_limit:
                    refusal = "552 5.3.4 Too much mail data"
                refusal = refusal or _keep(message, piece)
            if refusal:
                for _ in envelope.rcpt_tos:
                    self._answer_recipient(refusal)
            else:
                await self.in_thread(lambda: self._deliver(envelope, message), size)

    async def push(self, status: Any) -> None:
        # RFC 2034 §3: every reply but the greetings has an enhanced status. aiosmtpd's own lack it.
        is_greeting = self._is_greeting or status.startswith("220")
        await super().push(status if is_greeting else _with_enhanced_status(status))

    async def in_thread(self, work: Callable[[], Result], size: int = 0) -> Result:
        self.is_idle = False
        try:
            return await asyncio.wrap_future(submit(work, size))
        finally:
            self.last_activity, self.is_idle = time.monotonic(), True

    def begin(self, envelope: Envelope, raw: bytes = b"") -> Forwarding | Storing:
        sender = "" if envelope.mail_from == "<>" else envelope.mail_from or ""
        return self.delivery(sender, envelope.mail_options, raw)

    def _deliver(self, envelope: Envelope, message: IO[bytes]) -> None:
        """RFC 2033 §4.2: a reply for each recipient. Each goes at once, so a crash repeats no delivery."""

        @cache
        def loaded() -> Forwarding | Storing:
            message.seek(0)
            return self.begin(envelope, message.read())

        for address in envelope.rcpt_tos:
            if not self.transport:
                return  # the mail server has left, and will send it again
            status = _with_database(lambda recipient: loaded().deliver(recipient), address)
            self.loop.call_soon_threadsafe(self._answer_recipient, status)

    def _answer_recipient(self, status: str) -> None:
        if self.transport:
            self._writer.write(f"{_with_enhanced_status(status)}\r\n".encode())
            self._reset_timeout()


class _Handler:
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
        self, server: _Connection, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if len(envelope.rcpt_tos) >= MAX_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        if _CONTROL.search(address):
            return _BAD_ADDRESS
        status = await server.in_thread(lambda: _with_database(server.begin(envelope).check, address))
        if status.startswith("2"):
            envelope.rcpt_tos.append(address)
        return status

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd would answer 500, and the mail would bounce."""
        logger.error("An LMTP command failed.", exc_info=error)
        return _TRY_LATER


def _with_enhanced_status(reply: str) -> str:
    return _WITHOUT_STATUS.sub(r"\1\2.0.0 ", reply)


def _keep(message: IO[bytes], piece: bytes) -> str:
    """The refusal, if there is one."""
    try:
        message.write(piece)
    except OSError as error:
        logger.error("An LMTP message cannot be kept in a temporary file: %s", error.strerror)
        return _TRY_LATER
    return ""


def _with_database(step: Callable[..., str], *arguments: object) -> str:
    try:
        close_old_connections()
        return step(*arguments)
    except Exception:
        logger.exception("LMTP delivery failed.")
        return _TRY_LATER
