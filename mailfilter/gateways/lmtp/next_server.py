"""One transaction with the LMTP server that mail is passed on to."""

import logging
import smtplib
import socket
from collections.abc import Sequence
from contextlib import closing, suppress

from ..listening import host_and_port
from .data import pieces_to_send

logger = logging.getLogger(__name__)

WAIT_SECONDS = 120
"""For each reply. It is well inside the time for which the mail server waits for ours."""
UNREACHABLE = "451 4.4.1 The next server does not answer; try later"
# RFC 5321 §2.2.1: a parameter goes only to a server that offers its extension.
_EXTENSIONS = {"BODY=8BITMIME": "8bitmime", "SMTPUTF8": "smtputf8"}


def offer(
    address: str, sender: str, options: Sequence[str], recipient: str, *message: bytes | memoryview
) -> str:
    """The server's first refusal, or else its last reply. Without a message it stops after RCPT."""
    with closing(smtplib.LMTP(local_hostname=socket.gethostname(), timeout=WAIT_SECONDS)) as client:
        try:
            greeting = client.connect(address) if "/" in address else client.connect(*host_and_port(address))
            if "/" not in address and client.sock:
                # Otherwise the closing dot would wait for the piece before it to be acknowledged.
                client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if greeting[0] != 220 or client.ehlo()[0] != 250:
                raise smtplib.SMTPException("It does not greet as an LMTP server.")
            code, text = _transact(client, sender, options, recipient, message)
        except OSError as error:
            logger.warning("Cannot pass mail on to %s: %s", address, error.strerror or type(error).__name__)
            return UNREACHABLE
        with suppress(OSError):
            client.send(b"QUIT\r\n")
    return _as_our_reply(code, text)


def _transact(
    client: smtplib.LMTP,
    sender: str,
    options: Sequence[str],
    recipient: str,
    message: Sequence[bytes | memoryview],
) -> tuple[int, bytes]:
    offered = "".join(f" {one}" for one in options if client.has_extn(_EXTENSIONS.get(one, "")))
    for command in (f"MAIL FROM:<{sender}>{offered}", f"RCPT TO:<{recipient}>"):
        # As bytes, since smtplib would rewrite an unusual address.
        client.send(command.encode(errors="surrogateescape") + b"\r\n")
        code, text = client.getreply()
        if code // 100 != 2:
            return code, text
    if not message:
        return code, text
    code, text = client.docmd("DATA")
    if code >= 400:
        return code, text
    if code != 354:
        raise smtplib.SMTPDataError(code, text)
    for piece in pieces_to_send(*message):
        client.send(piece)
    return client.getreply()


def _as_our_reply(code: int, text: bytes) -> str:
    if code // 100 not in (2, 4, 5):
        return UNREACHABLE
    # 421 would say that we are closing too.
    code = 451 if code == 421 else code
    *lines, last = [line.decode(errors="replace") for line in text.splitlines()] or [""]
    return "\r\n".join([*(f"{code}-{line}" for line in lines), f"{code} {last}"])
