"""Real processes meet real faults. Afterwards all that was acknowledged is there, once."""

import json
import random
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import count

import psycopg

from mailfilter.mail.mailboxes import mbox_entry
from tests.support.ledger import assert_holds_exactly
from tests.support.mail import make_mail
from tests.support.postgres import Postgres, new_database
from tests.support.redis import Redis
from tests.support.services import free_port, is_listening, wait_for
from tests.support.site import Site

MANY = 700


def mail(number):
    words = random.Random(number).choices(range(3000), k=60)
    return make_mail(f"m{number}", " ".join(f"word{word}" for word in words))


def start_import(user, query="", size=MANY):
    mbox = b"".join(mbox_entry(mail(number), datetime.now(UTC)) for number in range(size))
    status, started = user.api("POST", f"imports/{query}", mbox)
    assert status == 202
    return lambda: user.get(f"imports/{started['id']}/")


def all_labelled(label, count=MANY):
    return {f"m{number}": label for number in range(count)}


def test_the_worker_is_killed_in_mid_training(site):
    user = site.add_user()
    progress = start_import(user)
    wait_for(lambda: progress()["status"] == "done")
    worker = site.child("learning")
    user.api("POST", "messages/bulk/", {"operation": "label", "label": "spam", "filter": {"is_read": False}})
    wait_for(lambda: user.get("model/")["pending_feedback"] < MANY, pause=0)
    worker.kill()
    assert user.get("model/")["pending_feedback"] > 0
    assert_holds_exactly(user, all_labelled("spam"))


def test_the_whole_server_is_killed_in_mid_import(site):
    user = site.add_user()
    processes = site.children()
    progress = start_import(user, "?label=ham")
    wait_for(lambda: progress()["imported"], pause=0)
    for process in [site.process, *processes]:
        process.kill()
    site.process.wait()
    wait_for(lambda: not is_listening(site.port))
    # Spares the minute after which a silent import is taken up again.
    site.python("Lease.objects.update(held_until='2000-01-01T00:00Z', called_at=None)")
    assert site.python("print(MailImport.objects.exclude(status='done').count())") == "1"
    site.start()
    wait_for(lambda: progress()["status"] == "done")
    assert (progress()["imported"], progress()["duplicates"]) == (MANY, 0)
    assert_holds_exactly(user, all_labelled("ham"))


def kill_and_start(site):
    for process in [site.process, *site.children()]:
        process.kill()
    site.process.wait()
    wait_for(lambda: not is_listening(site.port))
    left = int(site.python("print(PendingBatch.objects.count())"))
    site.start()
    return left


def test_a_bulk_action_a_folder_deletion_and_a_reset_are_finished_after_a_kill(site):
    user, size = site.add_user(), 1200
    progress = start_import(user, size=size)
    wait_for(lambda: progress()["status"] == "done")
    folder = user.api("POST", "folders/", {"name": "Work"})[1]["id"]

    def killed_during(first, *then):
        # So that some is left, however quick the request is.
        site.child("bulk").suspend()
        with ThreadPoolExecutor() as pool:
            pool.submit(user.api, *first)
            wait_for(lambda: user.get("model/")["messages_to_change"], pause=0)
            assert all(user.api(*request)[0] == 200 for request in then)
            assert kill_and_start(site)
        # Spares the minute after which the killed worker's jobs are taken up again.
        site.python("Lease.objects.update(held_until='2000-01-01T00:00Z', called_at=None)")
        wait_for(lambda: not user.get("model/")["messages_to_change"])

    move = {"operation": "move", "folder": folder, "filter": {"is_read": False}}
    killed_during(("POST", "messages/bulk/", move))
    assert user.get("actions/")["results"][0]["message_count"] == size
    assert_holds_exactly(user, all_labelled("ham", size))
    killed_during(("DELETE", f"folders/{folder}/"), ("POST", "model/reset/", {"confirm": True}))
    assert user.api("GET", f"folders/{folder}/")[0] == 404 and user.get("unread/")["inbox"] == size
    assert_holds_exactly(user, all_labelled("", size))


def test_eight_clients_post_and_relabel_at_once_for_two_workers(site):
    user = site.add_user()

    def client(seed):
        chance = random.Random(seed)
        for number in chance.sample(range(16), 16):
            user.post_mail(mail(number), chance.choice(["spam", "ham"]))

    second_worker = site.spawn("worker")
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(client, range(8)))
            list(pool.map(lambda number: user.post_mail(mail(number), "ham"), [*range(16)] * 2))
        assert_holds_exactly(user, all_labelled("ham", 16))
    finally:
        second_worker.terminate()
        second_worker.wait()


@contextmanager
def full_disk(site):
    """On SQLite no process may write a file. PostgreSQL raises what it would on a full disk."""
    if url := site.environment.get("DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as database:
            database.execute(
                "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'"
            )
            for table in ("reading", "feedback", "tokencount"):
                database.execute(
                    f"CREATE TRIGGER no_room AFTER INSERT ON mailfilter_{table} EXECUTE FUNCTION full_disk()"
                )
            yield
            database.execute("DROP FUNCTION full_disk CASCADE")
    else:
        processes = site.children()
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        yield
        for process in filter(lambda process: process.is_running(), processes):
            process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def test_a_failed_write_is_not_acknowledged_and_leaves_nothing_half_done(site):
    user = site.add_user()
    first = user.post_mail(mail(0), "spam")
    with full_disk(site):
        assert user.api("POST", "messages/", mail(1))[0] == 503
        assert user.api("PUT", f"messages/{first['id']}/feedback/", {"label": "ham"})[0] == 503
    assert user.api("POST", "messages/", mail(1))[0] == 201
    # Spares the pause that follows, if the worker met the fault too.
    site.python("TrainingRun.objects.exclude(error='').delete()")
    assert_holds_exactly(user, {"m0": "spam", "m1": ""})


def probe(site):
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=60)) as connection:
        connection.request("GET", "/healthz")
        reply = connection.getresponse()
        return reply.status, json.load(reply).get("broker")


@contextmanager
def load(user, sites):
    """Clients that post and label mail, and send again only what was refused. Gives what was acknowledged."""
    acknowledged, numbers, is_over = {}, count(MANY), threading.Event()

    def client(site):
        def send(*request):
            while (answer := replace(user, site=site).api(*request))[0] == 503 and not is_over.wait(0.1):
                pass
            assert answer[0] < 300, answer
            return answer[1]

        while not is_over.is_set():
            message = send("POST", "messages/", mail(next(numbers)))
            send("PUT", f"messages/{message['id']}/feedback/", {"label": "spam"})
            acknowledged[message["subject"]] = "spam"

    def wait_for_more():
        enough = len(acknowledged) + 6
        wait_for(lambda: len(acknowledged) >= enough or any(one.done() for one in clients))

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(client, site) for site in sites]
        try:
            yield acknowledged, wait_for_more
        finally:
            is_over.set()
    for one in clients:
        one.result()


def test_postgresql_and_redis_stop_and_come_back_under_load(tmp_path):
    with Postgres() as database, Redis(tmp_path) as broker, ExitStack() as stack:
        site = Site(tmp_path, DATABASE_URL=new_database(database.url), REDIS_URL=broker.url)
        user = stack.enter_context(site).add_user()
        second = copy(site)
        second.port = free_port()
        second.url = f"http://127.0.0.1:{second.port}"
        stack.callback(stack.enter_context(site.spawn("web", "--port", second.port)).kill)
        wait_for(lambda: is_listening(second.port))
        with load(user, [site, second]) as (acknowledged, wait_for_more):
            progress = start_import(user, "?label=ham")
            wait_for(lambda: progress()["imported"])
            for server, meanwhile in ((database, (503, "up")), (broker, (200, "down"))):
                server.stop()
                try:
                    assert probe(site) == probe(second) == meanwhile
                    if server is broker:
                        wait_for_more()
                finally:
                    server.start()
                assert probe(site) == probe(second) == (200, "up")
                wait_for_more()
        # Spares the minute after which a job that was cut off is taken up again.
        site.python("Lease.objects.update(held_until='2000-01-01T00:00Z', called_at=None, failed_at=None)")
        wait_for(lambda: progress()["status"] == "done")
        assert_holds_exactly(user, all_labelled("ham") | acknowledged)
