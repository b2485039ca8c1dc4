"""Invented newsletters, and an HTTPS server on loopback that takes their one-click requests."""

import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .dovecot import _write_certificate

RECEIVER = "mx.example.org"
PASSED = f'{RECEIVER}; dkim=pass header.d=shop.example header.s=one header.b="AbCd/123"'
SIGNED = "v=1; d=shop.example; s=one;\n h=From:List-Unsubscribe:\n List-Unsubscribe-Post; b=AbCd/123xyz="
MAILTO = "mailto:leave@shop.example?subject=stop"


def newsletter(number=0, url="https://shop.example/leave?u=1", results=PASSED, signature=SIGNED, above=""):
    return (
        f"{above}Authentication-Results: {results}\nDKIM-Signature: {signature}\n"
        f"List-Unsubscribe: <{MAILTO}>,\n <{url}>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\n"
        f"From: Shop <news@shop.example>\nTo: owner@example.org\nSubject: Issue {number}\n\nOur news.\n"
    ).encode()


class _Handler(BaseHTTPRequestHandler):
    """A path that is a number is answered with that status."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, dict(self.headers), body))
        with suppress(OSError):
            if self.path == "/drip":
                self.wfile.write(b"HTTP/1.1 2")
                for _ in range(2000):
                    self.wfile.write(b"0")
                    time.sleep(0.05)
            self.send_response(int(self.path[1:]) if self.path[1:].isdigit() else 200)
            self.send_header("Location", "/elsewhere")
            self.send_header("Set-Cookie", "seen=1")
            if self.path == "/huge":
                self.send_header("X-Padding", "x" * 1_000_000)
            self.end_headers()
            while self.path == "/endless":
                self.wfile.write(b"x" * 10_000)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@contextmanager
def list_server(folder):
    _write_certificate(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requests, server.url = [], f"https://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
