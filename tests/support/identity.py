"""What a company signs in with: an OpenID Connect provider, Debian's slapd and an authenticator app."""

import base64
import hashlib
import json
import os
import secrets
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from importlib.util import find_spec
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from .authorisation import _Handler
from .dovecot import _write_certificate
from .services import free_port, is_listening, require, wait_for

BASE = "dc=example,dc=org"
SLAPD = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
TLSCertificateFile {folder}/certificate.pem
TLSCertificateKeyFile {folder}/key.pem
database mdb
directory {folder}
suffix "{base}"
access to attrs=userPassword by anonymous auth
access to * by users read
"""
PERSON = """
dn: cn={name},{base}
objectClass: inetOrgPerson
cn: {name}
sn: {name}
uid: {name}
employeeType: {kind}
userPassword: {name} in the directory
"""


def app_code(key, periods_ahead=0):
    """By another library than the site's."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + 30 * periods_ahead).decode()


class ProviderServer(ThreadingHTTPServer):
    """Discovery and the code flow with PKCE. Whoever `claims` describes is the one who signs in."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ProviderHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.claims, self.token_changes, self.codes, self.tokens = {}, {}, {}, {}
        self.environment = {
            "MAILFILTER_OIDC_ISSUER": self.url,
            "MAILFILTER_OIDC_NAME": "Example ID",
            "MAILFILTER_OIDC_CLIENT_ID": "mailfilter",
            "MAILFILTER_OIDC_CLIENT_SECRET": "secret",
            "no_proxy": "127.0.0.1,localhost",
        }

    @contextmanager
    def running(self):
        with self:
            threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
            yield
            self.shutdown()

    def configuration(self):
        endpoints = {
            f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        return {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints}

    def page(self, asked):
        assert asked["response_type"] == "code" and {"openid", "email"} <= set(asked["scope"].split())
        code = secrets.token_hex()
        self.codes[code] = asked
        back = f"{asked['redirect_uri']}?{urlencode({'state': asked['state']})}"
        return f'<a href="{back}&amp;code={code}">Allow</a> <a href="{back}&amp;error=access_denied">Deny</a>'

    def token(self, form):
        asked = self.codes.pop(form["code"])
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        assert (proof.rstrip("="), form["redirect_uri"]) == (asked["code_challenge"], asked["redirect_uri"])
        assert (form["client_id"], form["client_secret"]) == ("mailfilter", "secret")
        access = secrets.token_hex()
        self.tokens[f"Bearer {access}"] = self.claims
        identity = {
            "iss": self.url,
            "aud": "mailfilter",
            "sub": self.claims["sub"],
            "exp": int(time.time()) + 300,
        }
        signed = jwt.encode(identity | self.token_changes, self.key, "RS256")
        return {"access_token": access, "token_type": "Bearer", "id_token": signed}


class _ProviderHandler(_Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/.well-known/openid-configuration":
            self._send(200, "application/json", json.dumps(self.server.configuration()))
        elif url.path == "/userinfo":
            self._send(200, "application/json", json.dumps(self.server.tokens[self.headers["Authorization"]]))
        else:
            self._send(200, "text/html", self.server.page(dict(parse_qsl(url.query))) if url.query else "")


class DirectoryServer:
    def __init__(self, folder, **kinds):
        """Each further argument is a person's name and `employeeType`."""
        if not find_spec("django_auth_ldap"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("The ldap extra is not installed")
        self.port, self.tls_port = free_port(), free_port()
        self.configuration, self.certificate = folder / "slapd.conf", folder / "certificate.pem"
        self.environment = {
            "MAILFILTER_LDAP_URL": f"ldap://127.0.0.1:{self.port}",
            "MAILFILTER_LDAP_BASE": BASE,
            "MAILFILTER_LDAP_BIND_DN": f"cn=reader,{BASE}",
            "MAILFILTER_LDAP_BIND_PASSWORD": "reader in the directory",
        }
        _write_certificate(folder, x509.IPAddress(ip_address("127.0.0.1")))
        self.configuration.write_text(SLAPD.format(folder=folder, base=BASE))
        entries = f"dn: {BASE}\nobjectClass: domain\ndc: example\n"
        for name, kind in (kinds | {"reader": "service"}).items():
            entries += PERSON.format(name=name, kind=kind, base=BASE)
        subprocess.run(
            [require("slapadd"), "-q", "-f", self.configuration], input=entries.encode(), check=True
        )

    @contextmanager
    def running(self):
        urls = f"ldap://127.0.0.1:{self.port} ldaps://127.0.0.1:{self.tls_port}"
        with subprocess.Popen([require("slapd"), "-d0", "-f", self.configuration, "-h", urls]) as process:
            try:
                wait_for(lambda: is_listening(self.tls_port) or process.poll() is not None)
                assert process.poll() is None, "slapd did not start"
                yield
            finally:
                process.kill()
