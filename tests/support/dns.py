"""A DNS server on loopback that asks no other, and a DKIM key to publish there."""

import os
import socket
import subprocess
from base64 import b64encode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from .services import kill_with_children, require, wait_for


class DnsServer:
    """A resolver can be given no port, so it takes port 53 at a loopback address of its own."""

    def __init__(self, texts, addresses):
        if os.geteuid():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Port 53 needs root")
        self.address = "127.53.{}.{}".format(*divmod(os.getpid() % 65536, 256))
        self._command = [
            require("dnsmasq"),
            *("--keep-in-foreground", "--conf-file=/dev/null", "--pid-file=", "--no-resolv", "--no-hosts"),
            *("--local=/#/", "--bind-interfaces", f"--listen-address={self.address}"),
            *(f"--txt-record={name},{text}" for name, text in texts.items()),
            *(f"--host-record={name},{address}" for name, address in addresses.items()),
        ]

    def __enter__(self):
        self._process = subprocess.Popen(self._command)
        wait_for(lambda: self._process.poll() is not None or self._is_listening())
        assert self._process.poll() is None
        return self

    def __exit__(self, *error):
        kill_with_children(self._process)

    def serve_root(self, folder):
        """A program that is confined to the folder will ask this server."""
        (folder / "etc").mkdir()
        (folder / "etc/resolv.conf").write_text(f"nameserver {self.address}\n")

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.address, 53)) == 0


class SigningKey:
    def __init__(self, domain):
        self._domain, self._key = domain, rsa.generate_private_key(65537, 1024)
        form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        self.name = f"one._domainkey.{domain}"
        self.record = f"v=DKIM1; p={b64encode(self._key.public_key().public_bytes(*form)).decode()}"

    def signed(self, raw):
        """The signature covers the body and From, which must be the first line."""
        header, _, body = raw.replace(b"\n", b"\r\n").partition(b"\r\n\r\n")
        field = (
            f"DKIM-Signature: v=1; a=rsa-sha256; d={self._domain}; s=one; h=from; "
            f"bh={b64encode(sha256(body).digest()).decode()}; b="
        ).encode()
        signature = self._key.sign(header.splitlines(True)[0] + field, padding.PKCS1v15(), hashes.SHA256())
        return field + b64encode(signature) + b"\n" + raw
