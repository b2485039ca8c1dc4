"""A stand-in for Google's and Microsoft's authorisation servers, and a Dovecot that asks it about tokens."""

import base64
import hashlib
import json
import secrets
import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from .dovecot import Dovecot

SECRET = "the client's secret"
CHECKING_TOKENS = """
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
"""


class Authority(ThreadingHTTPServer):
    """Google is a client with a secret. Microsoft has none, and each of its refresh tokens is good once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.codes, self.devices, self.access, self.refresh = {}, {}, {}, {}
        self.grants, self.error, self.on_refresh = [], None, lambda: None

    def environment(self):
        """Overrides every endpoint."""
        found = {"MAILFILTER_GOOGLE_CLIENT_SECRET": SECRET, "no_proxy": "127.0.0.1,localhost"}
        for name in ("GOOGLE", "MICROSOFT"):
            found[f"MAILFILTER_{name}_CLIENT_ID"] = name.lower()
            found[f"MAILFILTER_{name}_IMAP"] = f"localhost:{self.dovecot.port}"
            for endpoint in ("AUTHORIZE", "TOKEN", "DEVICE"):
                found[f"MAILFILTER_{name}_{endpoint}_URL"] = f"{self.url}/{endpoint.lower()}"
        return found

    def new_mailbox(self):
        return self.dovecot.new_mailbox("Junk", domain="@example.org")

    def allow(self, url, address=None):
        """The user consents. Returns where the browser is sent."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert asked["code_challenge_method"] == "S256" and asked["response_type"] == "code"
        code = secrets.token_hex()
        self.codes[code] = asked | {"address": address or asked["login_hint"]}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def revoke(self):
        self.access.clear()
        self.refresh.clear()

    def device(self, form):
        code = secrets.token_hex(4).upper()
        self.devices[code] = None
        link = {"verification_uri": f"{self.url}/enter", "interval": 1, "expires_in": 900}
        return {"device_code": f"device-{code}", "user_code": code, **link}

    def introspect(self, form):
        address = self.access.get(form["token"])
        return {"active": "true", "username": address} if address else {"active": "false"}

    def token(self, form):
        grant, is_google = form["grant_type"].rpartition(":")[2], form["client_id"] == "google"
        self.grants.append(grant)
        if self.error or form.get("client_secret") != (SECRET if is_google else None):
            return {"error": self.error or "invalid_client"}
        if grant == "authorization_code":
            asked = self.codes.pop(form["code"], {})
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            proof = base64.urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"]
            address = proof == (asked.get("code_challenge"), asked.get("redirect_uri")) and asked["address"]
        elif grant == "device_code":
            if not (address := self.devices[form["device_code"].removeprefix("device-")]):
                return {"error": "authorization_pending"}
        else:
            address = (self.refresh.get if is_google else self.refresh.pop)(form["refresh_token"], None)
            self.on_refresh()
        if not address:
            return {"error": "invalid_grant"}
        reply = {"access_token": secrets.token_hex(), "token_type": "Bearer", "expires_in": 3600}
        self.access[reply["access_token"]] = address.lower()
        if not (is_google and grant == "refresh_token"):
            reply["refresh_token"] = secrets.token_hex()
            self.refresh[reply["refresh_token"]] = address
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        link = escape(self.server.allow(self.path)) if self.path.startswith("/authorize") else ""
        self._send(200, "text/html", f'<a href="{link}">Allow</a>')

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        reply = getattr(self.server, self.path.strip("/"))(form)
        self._send(400 if "error" in reply else 200, "application/json", json.dumps(reply))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_authority():
    with Authority() as authority:
        threading.Thread(target=authority.serve_forever, args=[0.05], daemon=True).start()
        authority.dovecot = dovecot = Dovecot()
        with (dovecot.folder / "dovecot.conf").open("a") as configuration:
            configuration.write(CHECKING_TOKENS.format(folder=dovecot.folder))
        (dovecot.folder / "oauth2.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {authority.url}/introspect\n"
            "username_attribute = username\nactive_attribute = active\nactive_value = true\n"
        )
        try:
            with dovecot:
                yield authority
        finally:
            authority.shutdown()
