"""A real site: `serve` in processes of its own, on a data folder of its own."""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from .postgres import new_database
from .redis import Redis
from .services import free_port, is_listening, wait_for
from .shell import Shell
from .templates import fill_if_empty

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "a long test password"


class Site:
    """On SQLite and the embedded queue, or on PostgreSQL and Redis if the test run is."""

    def __init__(self, folder, *serve_arguments, **environment):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.serve_arguments = serve_arguments
        self.log = folder / "serve.log"
        self.process = self.shell = None
        self.program, self.cwd = [sys.executable, ROOT / "manage.py"], ROOT
        ours = ("DJANGO_", "MAILFILTER_", "REDIS_URL", "DATABASE_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment = inherited | {"MAILFILTER_DATA_DIR": str(folder / "data")} | environment
        self.broker = None
        if (server_url := os.environ.get("TEST_DATABASE_URL")) and "DATABASE_URL" not in environment:
            self.environment["DATABASE_URL"] = new_database(server_url)
            if "REDIS_URL" not in environment:
                self.broker = Redis(folder)
                self.environment["REDIS_URL"] = self.broker.url

    def __enter__(self):
        if self.broker:
            self.broker.start()
        try:
            self.start()
        except BaseException:
            if self.process:
                self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        # Asked to stop, Celery takes four seconds.
        with suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.children()]:
                process.kill()
        self.process.wait()
        if self.shell:
            self.shell.close()
        self.process = self.shell = None
        if self.broker:
            self.broker.stop()

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            command = [*self.program, *map(str, arguments)]
            return subprocess.Popen(command, env=self.environment, cwd=self.cwd, stdout=log, stderr=log)

    def copy_tables(self):
        if self.cwd == ROOT:
            fill_if_empty(self.environment)

    def start(self):
        self.copy_tables()
        self.process = self.spawn("serve", "--port", self.port, *self.serve_arguments)
        wait_for(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def children(self):
        return psutil.Process(self.process.pid).children()

    def child(self, name):
        """The system cuts a process's name short, so two letters have to do for the second of a pair."""
        is_named = re.compile(rf"mf-{name}|mf-\w+\+{name[:2]}").match
        return wait_for(lambda: [child for child in self.children() if is_named(child.name())])[0]

    def run(self, *arguments, check=True):
        if arguments == ("migrate",):
            self.copy_tables()
        command = [*self.program, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.environment, cwd=self.cwd, capture_output=True, text=True, check=False
        )
        assert not (check and result.returncode), result.stderr
        return result

    def python(self, code):
        """Run code in the site's Django shell, and return what it prints."""
        if self.process:
            self.shell = self.shell or Shell(self.program, env=self.environment, cwd=self.cwd)
            return self.shell.run(code)
        return self.run("shell", "--verbosity", "0", "--command", code).stdout.strip()

    def setup_link(self):
        return wait_for(lambda: re.search(r"https?://\S+/setup/\S+", self.log.read_text()))[0]

    def add_user(self, name=None, is_staff=False, uses_starter=False):
        name = name or f"user{uuid.uuid4().hex[:8]}"
        token = self.python(
            "from django.contrib.auth.models import User\n"
            "from mailfilter.triage.accounts.api_tokens import issue_token\n"
            f"user = User.objects.create_user({name!r}, password={PASSWORD!r}, is_staff={is_staff})\n"
            f"user.profile.uses_starter = {uses_starter}; user.profile.save()\n"
            "print(issue_token(user, 'test'))"
        )
        return SiteUser(self, name, token)


@dataclass
class SiteUser:
    site: Site
    name: str
    token: str
    password: str = PASSWORD

    def api(self, method, route, body=None, timeout=60):
        """Bytes are sent as a message, anything else as JSON. Returns the status and the reply."""
        is_mail = isinstance(body, bytes)
        request = urllib.request.Request(
            f"{self.site.url}/api/v1/{route}",
            data=body if is_mail or body is None else json.dumps(body).encode(),
            method=method,
            headers={
                "Authorization": f"Bearer {self.token}",
                "Content-Type": "message/rfc822" if is_mail else "application/json",
            },
        )
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=timeout
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.loads(response.read() or "null")

    def get(self, route):
        status, reply = self.api("GET", route)
        assert status == 200, reply
        return reply

    def post_mail(self, raw, label=None):
        status, message = self.api("POST", "messages/", raw)
        assert status in (200, 201), message
        if label:
            assert self.api("PUT", f"messages/{message['id']}/feedback/", {"label": label})[0] == 202
        return message

    def wait_until_learned(self):
        wait_for(lambda: self.get("model/")["pending_feedback"] == 0)
