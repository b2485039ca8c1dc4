"""A site with every door open, and a client for each."""

import base64
import random
import smtplib
import socket
import socketserver
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from .services import free_port
from .site import Site


class OpenSite(Site):
    def __init__(self, folder, **environment):
        self.spamd_port, self.lmtp_port = free_port(), free_port()
        super().__init__(
            folder, "--spamd-port", self.spamd_port, "--lmtp-port", self.lmtp_port, **environment
        )


def connect(port, seconds=300):
    return socket.create_connection(("127.0.0.1", port), seconds)


def by_http(user, raw, seconds=300):
    with closing(HTTPConnection("127.0.0.1", user.site.port, timeout=seconds)) as client:
        client.request("POST", "/api/v1/messages/", raw, {"Authorization": f"Bearer {user.token}"})
        response = client.getresponse()
        while response.read(65536):
            pass
        assert response.status in (200, 201), response.status


def by_spamd(user, raw, seconds=300):
    with connect(user.site.spamd_port, seconds) as client:
        head = f"PROCESS SPAMC/1.5\r\nUser: {user.name}\r\nContent-length: {len(raw)}\r\n\r\n"
        client.sendall(head.encode() + raw)
        reply = client.makefile("rb").read()
        assert reply.startswith(b"SPAMD/1.1 0 ") and reply.endswith(raw[-20:]), reply[:100]


def by_lmtp(user, raw, seconds=900):
    with smtplib.LMTP("127.0.0.1", user.site.lmtp_port, "localhost", timeout=seconds) as client:
        client.sendmail("a@example.com", [user.name], raw)


def stalled_export(user):
    """A download that has begun, and that reads no further."""
    client = HTTPConnection("127.0.0.1", user.site.port)
    client.sock = socket.socket()
    client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    client.sock.settimeout(60)
    client.sock.connect(("127.0.0.1", user.site.port))
    client.request("GET", "/api/v1/export/", headers={"Authorization": f"Bearer {user.token}"})
    response = client.getresponse()
    assert response.status == 200
    return response


def with_attachment(size, number=0):
    content = base64.encodebytes(random.Random(number).randbytes(size * 57 // 78))
    return (
        b"From: a@example.com\nSubject: Photos %d\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\n\nEnjoy.\n--b\nContent-Type: image/jpeg\nContent-Transfer-Encoding: base64\n\n%b--b--\n"
        % (number, content)
    ).replace(b"\n", b"\r\n")


def short_lines(size, number=0):
    return b"From: a@example.com\r\nSubject: Lines %d\r\n\r\n" % number + b"a\r\n" * (size // 3)


class _Discarding(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"QUIT"):
                return
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go\r\n")
                tail = b""
                while not tail.endswith(b"\r\n.\r\n") and (piece := self.rfile.read1()):
                    tail = tail[-4:] + piece
            self.wfile.write(b"250 2.0.0 OK\r\n")


@contextmanager
def discarding_server():
    """The address of an LMTP server that takes everything."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Discarding) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
