"""A site's Django shell that stays open, since starting one takes longer than most tests."""

import json
import subprocess

_LOOP = """
import contextlib, io, json, sys, traceback
from django.db import connections
for line in sys.stdin:
    printed, failure = io.StringIO(), ""
    try:
        with contextlib.redirect_stdout(printed):
            exec(json.loads(line), dict(globals()))
    except Exception:
        failure = traceback.format_exc()
    connections.close_all()
    print(json.dumps([printed.getvalue(), failure]), flush=True)
"""


class Shell:
    def __init__(self, program, **options):
        command = [*program, "shell", "--verbosity", "0", "--command", _LOOP]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options
        )

    def run(self, code):
        print(json.dumps(code), file=self.process.stdin, flush=True)
        printed, failure = json.loads(self.process.stdout.readline())
        assert not failure, failure
        return printed.strip()

    def close(self):
        self.process.communicate()
