"""An IMAP stand-in light enough for hundreds of sessions. Anyone may sign in, and every folder is empty."""

import socketserver
import ssl
import threading
from contextlib import suppress

from .dovecot import _write_certificate

STALLING = "stalling"
"""A user whose name starts so gets no answer to LIST."""
ADD_ACCOUNTS = """
from mailfilter.triage.sync import passwords
for name in {names!r}:
    User.objects.create_user(name).mail_accounts.create(
        host="localhost", port={port}, username=name, encrypted_password=passwords.encrypt("x")
    )
"""
_OPENED = ["0 EXISTS", "OK [UIDVALIDITY 1] ok", "OK [UIDNEXT 1] ok"]
_REPLIES = {
    "CAPABILITY": ["CAPABILITY IMAP4rev1 IDLE MOVE UIDPLUS"],
    "LIST": [f'LIST () "/" {name}' for name in ("INBOX", "Junk", "Trash", "Sent", "Archive")],
    "EXAMINE": _OPENED,
    "SELECT": _OPENED,
    "SEARCH": ["SEARCH"],
    "LOGOUT": ["BYE"],
}


class _Session(socketserver.StreamRequestHandler):
    def setup(self):
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        super().setup()

    def handle(self):
        with suppress(OSError), self.request:
            self._converse()

    def _converse(self):
        self.wfile.write(b"* OK ready\r\n")
        user = ""
        for line in self.rfile:
            tag, command, *rest = line.decode().replace(" UID ", " ", 1).split()
            untagged = _REPLIES.get(command, [])
            if command == "LOGIN":
                user = rest[0]
            elif command == "LIST" and user.startswith(STALLING):
                continue
            elif command == "STATUS":
                untagged = [f"STATUS {rest[0]} (UIDVALIDITY 1 UIDNEXT 1 MESSAGES 0 UNSEEN 0)"]
            elif command == "IDLE":
                self.wfile.write(b"+ idling\r\n")
                self.rfile.readline()
            self.wfile.write("".join([*(f"* {one}\r\n" for one in untagged), f"{tag} OK done\r\n"]).encode())


class QuietImap(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Session)
        _write_certificate(folder)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
        self.settings = {
            "MAILFILTER_IMAP_CA_FILE": str(folder / "certificate.pem"),
            "MAILFILTER_IMAP_ALLOWED_NETWORKS": "127.0.0.0/8,::1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def add_accounts(self, site, names):
        """Each of a new user."""
        site.python(ADD_ACCOUNTS.format(names=names, port=self.server_address[1]))
