"""200 users and 200,000 messages on PostgreSQL and Redis, with one ordinary Celery worker and with two."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

import psycopg

from mailfilter.mail.mailboxes import mbox_entry
from tests.support.postgres import Postgres, new_database
from tests.support.redis import Redis
from tests.support.services import is_listening, wait_for
from tests.support.site import ROOT, Site, SiteUser

from .harness.corpora import Corpus
from .harness.options import SpeedOptions, speed_options
from .harness.sites import scratch_folder
from .harness.tables import print_table

USERS = 200
MESSAGES_EACH = 1000
CLIENTS = 4
_ISSUE_TOKENS = """
import json
from mailfilter.triage.accounts.api_tokens import issue_token
print(json.dumps([(user.username, issue_token(user, "benchmark")) for user in User.objects.order_by("pk")]))
"""


def run(options: SpeedOptions) -> None:
    with scratch_folder() as scratch, Postgres(is_durable=True) as postgres, Redis(scratch) as redis:
        url = new_database(postgres.url)
        site = Site(scratch, DATABASE_URL=url, REDIS_URL=redis.url)
        users = _fill(site, options.corpus, scratch / "index")
        with psycopg.connect(url) as database:
            query = "SELECT pg_database_size(current_database()), COUNT(*), AVG(size) FROM mailfilter_message"
            [(size, messages, mean_size)] = database.execute(query)
        print(
            f"\n{messages:,} messages of {mean_size / 1000:.1f} kB take {size / messages / 1000:.1f} kB each."
        )
        unseen = [entry.path.read_bytes() for entry in options.corpus.entries[1::3]]
        columns = []
        for workers, some_users in ((1, users[:100]), (2, users[100:])):
            with _running(site, workers):
                columns.append(_measure(some_users, unseen))
        rows = [[name, *(f"{column[name]:.0f}" for column in columns)] for name in columns[0]]
        print_table(f"{USERS} users", ["", "One worker", "Two workers"], rows)


def _fill(site: Site, corpus: Corpus, index: Path) -> list[SiteUser]:
    """A fifth of each user's mail is labelled."""
    entries = corpus.entries[:: len(corpus.entries) // MESSAGES_EACH][:MESSAGES_EACH]
    index.write_text("".join(f"{entry.label} {entry.path}\n" for entry in entries[::5]))
    site.run("migrate")
    first = site.add_user()
    site.run("import_mail", first.name, "--index", index)
    site.run("import_mail", first.name, *(entry.path for entry in entries))
    site.python("Classifier.objects.update(needs_rejudging=False)")
    site.python(f"from benchmarks.harness.cloning import clone_only_user; clone_only_user({USERS - 1})")
    return [SiteUser(site, name, token) for name, token in json.loads(site.python(_ISSUE_TOKENS))]


@contextmanager
def _running(site: Site, workers: int) -> Iterator[None]:
    celery = [sys.executable, "-m", "celery", "--quiet", "--app", "config", "worker", "--concurrency", "1"]
    processes = [site.spawn("web", "--port", site.port), site.spawn("scheduler")]
    for number in range(workers):
        command = [*celery, "--hostname", f"worker{number}"]
        processes.append(subprocess.Popen(command, cwd=ROOT, env=site.environment, stderr=subprocess.DEVNULL))
    with ExitStack() as stack:
        for process in processes:
            stack.enter_context(process)
            stack.callback(process.terminate)
        wait_for(lambda: is_listening(site.port))
        yield


def _measure(users: list[SiteUser], mail: list[bytes]) -> dict[str, float]:
    _correct(users[0])
    scoring = [
        _seconds(partial(user.api, "POST", "classify/", raw)) for user, raw in zip(users, mail, strict=False)
    ]
    with ThreadPoolExecutor(CLIENTS) as pool:
        posting = _seconds(lambda: list(pool.map(SiteUser.post_mail, users * 4, mail)))
    idle = [_correct(user) for user in users[1:21]]

    mbox = b"".join(mbox_entry(b"X-Copy: 1\n" + raw, datetime.now(UTC)) for raw in mail)
    started = time.perf_counter()
    imports = [(user, user.api("POST", "imports/", mbox)[1]["id"]) for user in users[-2:]]
    busy, waiting = [], iter(users[21:-2])
    while any(user.get(f"imports/{import_id}/")["status"] != "done" for user, import_id in imports):
        if user := next(waiting, None):
            busy.append(_correct(user))
        time.sleep(0.5)
    return {
        f"Messages posted a second, by {CLIENTS} clients": len(users) * 4 / posting,
        "Messages imported a second, from two uploads": 2 * len(mail) / (time.perf_counter() - started),
        "ms to score a message": 1000 * median(scoring),
        "ms from correction to learned": 1000 * median(idle),
        "The same during the uploads": 1000 * median(busy),
        "The slowest during the uploads": 1000 * max(busy),
    }


def _correct(user: SiteUser) -> float:
    [message] = user.get("messages/?place=inbox&limit=1")["results"]

    def correct_and_wait() -> None:
        user.api("PUT", f"messages/{message['id']}/feedback/", {"label": "spam"})
        wait_for(lambda: user.get("model/")["pending_feedback"] == 0, pause=0.02)

    seconds = _seconds(correct_and_wait)
    # Lets the worker finish judging this user's other mail again.
    time.sleep(0.5)
    return seconds


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


if __name__ == "__main__":
    run(speed_options(__doc__))
