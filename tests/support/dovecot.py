"""A real Dovecot on loopback, with a certificate from an authority of its own."""

import datetime
import getpass
import grp
import os
import pwd
import shutil
import ssl
import subprocess
import tempfile
import uuid
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from imapclient import IMAPClient

from .services import free_port, is_listening, require, wait_for

PASSWORD = "合言葉 secret"
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:{folder}/mail/%u
mailbox_idle_check_interval = 1s
passdb {{
  driver = passwd-file
  args = {folder}/users/%u
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
{extra}
"""


class Dovecot:
    def __init__(self, extra=""):
        self.program = require("dovecot")
        # Not under pytest's folder, which Dovecot's unprivileged processes cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.port, self.starttls_port = free_port(), free_port()
        self.ca_file = str(self.folder / "certificate.pem")
        user = pwd.getpwnam("nobody" if os.geteuid() == 0 else getpass.getuser())
        self.folder.chmod(0o755)
        for name in ("mail", "users"):
            (self.folder / name).mkdir()
            os.chown(self.folder / name, user.pw_uid, user.pw_gid)
        _write_certificate(self.folder)
        owner = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        (self.folder / "dovecot.conf").write_text(CONFIGURATION.format(**vars(self), **owner, extra=extra))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self.process = subprocess.Popen([self.program, "-F", "-c", self.folder / "dovecot.conf"])
        wait_for(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def new_mailbox(self, *folders, domain=""):
        return Mailbox(self, f"user{uuid.uuid4().hex[:8]}{domain}", folders)


class Mailbox:
    """A user's mailbox, as their own mail program handles it."""

    def __init__(self, server, name, folders):
        self.server, self.name = server, name
        self.set_password(PASSWORD)
        context = ssl.create_default_context(cafile=server.ca_file)
        self.client = IMAPClient("localhost", server.port, ssl_context=context, timeout=30)
        self.client.plain_login(name, PASSWORD)
        for folder in folders:
            self.client.create_folder(folder)

    def set_password(self, password):
        # Dovecot looks at a password file at most once a second, and goes by its time and size.
        path = self.server.folder / "users" / self.name
        path.write_text(f"{self.name}:{{PLAIN}}{password}\n", encoding="utf-8")
        path.chmod(0o644)

    def deliver(self, raw, folder="INBOX", flags=(), at=None):
        self.client.append(folder, raw, flags, at)

    def messages(self, folder):
        """By UID, each message's bytes and flags."""
        self.client.select_folder(folder, readonly=True)
        fetched = self.client.fetch(self.client.search("ALL"), ["BODY.PEEK[]", "FLAGS"])
        return {
            uid: (item[b"BODY[]"].replace(b"\r\n", b"\n"), item[b"FLAGS"])
            for uid, item in fetched.items()
            if item.get(b"BODY[]") is not None  # NIL for a message that the site moved since the search
        }

    def folders_with(self, raw):
        """A folder's name for each copy of the message."""
        names = [name for _, _, name in self.client.list_folders()]
        return [name for name in names for body, _ in self.messages(name).values() if body == raw]

    def select(self, raw, folder):
        uids = [uid for uid, (body, _) in self.messages(folder).items() if body == raw]
        self.client.select_folder(folder)
        return uids

    def move(self, raw, source, target):
        self.client.move(self.select(raw, source), target)


def _write_certificate(folder, *other_names):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    names = x509.SubjectAlternativeName([x509.DNSName("localhost"), *other_names])
    builder = builder.add_extension(names, critical=False)
    pem = serialization.Encoding.PEM
    (folder / "certificate.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    unencrypted = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "key.pem").write_bytes(key.private_bytes(pem, *unencrypted))
