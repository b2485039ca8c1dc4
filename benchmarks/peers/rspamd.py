import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template

from benchmarks.harness.client import Endpoint
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.sites import scratch_folder
from tests.support.redis import Redis
from tests.support.services import free_port, is_listening, wait_for

CONFIGURATION = Template(Path(__file__).with_name("rspamd.conf").read_text())
# It declines a message that is too short or that it has learned already.
LEARNED_OR_DECLINED = (200, 204, 208, 404)


@dataclass(frozen=True)
class Rspamd:
    scan_port: int
    controller_port: int

    @property
    def check(self) -> Endpoint:
        return Endpoint(self.scan_port, "/checkv2")

    def learn_all(self, corpus: Corpus) -> None:
        for label in ("spam", "ham"):
            messages = map(Path.read_bytes, corpus.paths(label))
            Endpoint(self.controller_port, f"/learn{label}").post_each(messages, LEARNED_OR_DECLINED)


@contextmanager
def running_rspamd() -> Iterator[Rspamd]:
    """An untrained Rspamd with a Redis of its own, which talks to nothing but loopback."""
    with scratch_folder() as folder, Redis(folder) as redis, socket.socket(type=socket.SOCK_DGRAM) as dns:
        dns.bind(("127.0.0.1", 0))
        rspamd = Rspamd(free_port(), free_port())
        ports = {"redis_port": redis.port, "dns_port": dns.getsockname()[1], **vars(rspamd)}
        configuration = folder / "rspamd.conf"
        configuration.write_text(CONFIGURATION.substitute(ports, folder=folder))
        command = ["rspamd", "--no-fork", "--config", str(configuration)]
        command += [f"--var={name}={folder}" for name in ("DBDIR", "RUNDIR", "LOCAL_CONFDIR")]
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            command += ["--user", "nobody", "--group", "nogroup"]
        with subprocess.Popen(command) as process:
            try:
                wait_for(lambda: is_listening(rspamd.controller_port) or process.poll() is not None, 120)
                if process.poll() is not None:
                    raise RuntimeError("Rspamd did not start. Its log is above.")
                yield rspamd
            finally:
                process.terminate()
