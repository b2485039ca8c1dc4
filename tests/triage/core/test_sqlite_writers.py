import fcntl
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

from django.db.utils import ConnectionHandler

from config.database import database
from tests.support.services import wait_for


class Folder:
    """Open, so that it can be locked."""

    def __init__(self, path):
        self.descriptor = os.open(path, os.O_RDONLY)

    def fileno(self):
        return self.descriptor

    def close(self):
        os.close(self.descriptor)


def test_a_writer_that_waits_for_sqlite_goes_before_the_next_transaction(tmp_path, django_db_blocker):
    databases = ConnectionHandler({"default": database("", tmp_path)})

    def write():
        with closing(databases["default"]) as other:
            other.cursor().execute("INSERT INTO writes VALUES ('waited')")

    def is_waiting():
        with closing(Folder(tmp_path)) as turnstile:
            try:
                fcntl.flock(turnstile, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    with django_db_blocker.unblock(), ThreadPoolExecutor() as pool, closing(databases["default"]) as first:
        execute = first.cursor().execute
        execute("CREATE TABLE writes (who)")
        execute("BEGIN IMMEDIATE")
        pool.submit(write)
        wait_for(is_waiting)
        for statement in ("COMMIT", "BEGIN IMMEDIATE", "INSERT INTO writes VALUES ('again')", "COMMIT"):
            execute(statement)
        assert execute("SELECT who FROM writes").fetchall() == [("waited",), ("again",)]


def test_after_a_long_transaction_a_writer_rests_only_if_another_waits(
    tmp_path, django_db_blocker, monkeypatch
):
    def rest(seconds):
        rests.append(seconds)
        other.close()

    rests, clock = [], SimpleNamespace(now=0, sleep=rest, monotonic=lambda: clock.now)
    monkeypatch.setattr("mailfilter.models.turnstile.time", clock)
    databases = ConnectionHandler({"default": database("", tmp_path)})
    with django_db_blocker.unblock(), closing(databases["default"]) as writer:
        execute = writer.cursor().execute
        for _ in range(2):
            execute("BEGIN IMMEDIATE")
            clock.now += 0.25
            execute("COMMIT")
        other = Folder(tmp_path)
        fcntl.flock(other, fcntl.LOCK_EX)
        execute("BEGIN IMMEDIATE")
    assert rests == [0.25]
