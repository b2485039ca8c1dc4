"""Real processes meet real faults. Afterwards all that was acknowledged is there, once."""

import random
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import psycopg

from mailfilter.mail.mailboxes import mbox_entry
from tests.support.ledger import assert_holds_exactly
from tests.support.mail import make_mail
from tests.support.redis import Redis
from tests.support.services import is_listening, wait_for
from tests.support.site import Site

MANY = 700


def mail(number):
    words = random.Random(number).choices(range(3000), k=60)
    return make_mail(f"m{number}", " ".join(f"word{word}" for word in words))


def start_import(user, query=""):
    mbox = b"".join(mbox_entry(mail(number), datetime.now(UTC)) for number in range(MANY))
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


def test_redis_stops_and_comes_back_empty(tmp_path):
    with Redis(tmp_path) as broker, Site(tmp_path, REDIS_URL=broker.url) as site:
        user = site.add_user()
        user.post_mail(mail(0), "spam")
        user.wait_until_learned()
        broker.stop()
        for number in (1, 2):
            user.post_mail(mail(number), "spam")
        assert user.get("model/")["pending_feedback"] == 2
        broker.start()
        assert_holds_exactly(user, all_labelled("spam", 3))
