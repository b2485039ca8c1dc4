"""A real Postfix on loopback. It has no SMTP client, so it can relay nowhere."""

import os
import shutil
import smtplib
import subprocess
import tempfile
from pathlib import Path

import pytest

from .services import free_port, is_listening, kill_with_children, require, wait_for

MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = mx.example.org
mydestination =
mynetworks =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
default_transport = error:nothing is relayed
relay_transport = error:nothing is relayed
local_transport = error:nothing is delivered locally
smtpd_peername_lookup = no
smtpd_authorized_xclient_hosts = 127.0.0.1
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
address_verify_poll_delay = 1s
address_verify_poll_count = 30
# Any sooner, and a retry can find the last attempt still holding the file, which costs it a minute.
minimal_backoff_time = 3s
maximal_backoff_time = 3s
queue_run_delay = 1s
in_flow_delay = 0
"""
MASTER = """
127.0.0.1:{port} inet n - y - - smtpd -o smtpd_milters=
127.0.0.1:{milter_port} inet n - y - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
verify unix - - n - 1 verify
flush unix n - n - 0 flush
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""
QUEUES = ("incoming", "active", "deferred")


class Postfix:
    """Mail to `port` skips the milters, and mail to `milter_port` meets them."""

    def __init__(self, settings, dns):
        self.program = require("master", "/usr/lib/postfix/sbin")
        if os.geteuid():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Postfix starts only as root")
        self.folder = Path(tempfile.mkdtemp(prefix="postfix-"))
        self.folder.chmod(0o755)
        self.port, self.milter_port = free_port(), free_port()
        self.queue, self.log = self.folder / "queue", self.folder / "log"
        others = ("bounce", "defer", "trace", "flush", "hold", "corrupt", "private", "public", "spamass")
        for path in (self.folder / "data", *(self.queue / name for name in (*QUEUES, *others))):
            path.mkdir(parents=True)
            shutil.chown(path, "postfix")
        (self.queue / "pid").mkdir()
        dns.serve_root(self.queue)
        for name, text in (
            ("main.cf", MAIN.format(**vars(self)) + settings),
            ("master.cf", MASTER.format(**vars(self))),
        ):
            (self.folder / name).write_text(text)
            # Postfix waits for a file that has just been written to settle.
            os.utime(self.folder / name, (1, 1))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        # In a session of its own, since it signals its whole process group when it ends.
        self.process = subprocess.Popen([self.program, "-c", self.folder, "-d"], start_new_session=True)
        wait_for(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None

    def kill(self):
        kill_with_children(self.process)

    def send(self, raw, *recipients, port=None):
        """Returns the recipients that were refused."""
        with smtplib.SMTP("127.0.0.1", port or self.port, "client.example.com", timeout=60) as client:
            return client.sendmail("sender@example.com", recipients, raw.replace(b"\n", b"\r\n"))

    def send_from(self, address, raw, sender, recipient):
        """Through the milters, as if the client had that IP address."""
        with smtplib.SMTP("127.0.0.1", self.milter_port, "client.example.com", timeout=60) as client:
            assert client.docmd("XCLIENT", f"ADDR={address} NAME=client.example.com")[0] == 220
            client.sendmail(sender, [recipient], raw.replace(b"\n", b"\r\n"))

    def queued(self):
        return [name for queue in QUEUES for *_, names in os.walk(self.queue / queue) for name in names]
