"""How long one user waits while another acts on 25,000 messages, beside the same site at rest."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from mailfilter.mail.mailboxes import mbox_entry
from tests.support.services import wait_for
from tests.support.site import SiteUser

from .harness.corpora import Corpus
from .harness.options import named_corpora
from .harness.sites import new_user, scratch_folder
from .harness.tables import print_table

CORPORA = ["spamassassin", "enron1", "enron2", "enron5", "folders-beck-s", "folders-lokay-m"]
MESSAGES = 25_000
SENDER = "news@example.com"
PATIENCE = 3600
_ONE_SENDER = f"Message.objects.update(sender_key={SENDER!r}, list_key='', place='inbox', is_sent=False)"
_HAS_WORK = """
from mailfilter.triage.operations.sweeping import JOBS
pending = Feedback.objects.filter(learned_at=None).exclude(classifier__owner__username={name!r})
print(pending.exists() or any(job.subjects().exists() for job in JOBS if job.queue == "bulk"))
"""
_CLOSE = """
from mailfilter.triage.accounts.closing import request_deletion
request_deletion(User.objects.get(username={name!r}))
"""
_numbers = count()


def run(corpora: Sequence[Corpus]) -> None:
    with scratch_folder() as scratch:
        measure(large_account(scratch, corpora), corpora[0])


def large_account(scratch: Path, corpora: Sequence[Corpus]) -> SiteUser:
    user = new_user(scratch)
    mbox = scratch / "mbox"
    mbox.write_bytes(_mbox([path for corpus in corpora for path in corpus.paths()][:MESSAGES]))
    user.site.run("import_mail", user.name, mbox, check=False)
    user.site.python(_ONE_SENDER)
    return user


def measure(large: SiteUser, corpus: Corpus) -> None:
    with large.site as site:
        other = site.add_user()
        for label in ("spam", "ham") * 5:
            other.post_mail(_new_mail(), label)
        other.wait_until_learned()
        _upload(other)
        rows = (
            [name, f"{taken:.1f}", *(f"{median(one):.2f}, {max(one):.2f}" for one in waits)]
            for name, action in _actions(large, corpus)
            for taken, waits in [_beside(action, other)]
        )
        print_table(
            "Another user's seconds: median, slowest",
            ["Meanwhile", "Its reply", "A write", "Its learning", "An upload"],
            rows,
        )


def _actions(user: SiteUser, corpus: Corpus) -> Iterator[tuple[str, Callable[[], object]]]:
    def ask(method: str, route: str, body: object = None) -> Any:
        status, reply = user.api(method, route, body, timeout=PATIENCE)
        if status >= 400:
            raise RuntimeError(f"{route} answered {status}: {reply}")
        return reply

    def to_all(operation: str, **more: object) -> Callable[[], object]:
        body = {"operation": operation, "filter": {"is_read": False}, **more}
        return lambda: actions.append(ask("POST", "messages/bulk/", body)["action"])

    def undo() -> None:
        ask("POST", f"actions/{actions.pop()['id']}/undo/")

    actions: list[Any] = []
    yield "Nothing", lambda: time.sleep(10)
    yield "Archiving", to_all("move", place="archive")
    yield "Its Undo", undo
    block = {"scope": "address", "value": SENDER, "operation": "block"}
    yield "Blocking their sender", lambda: actions.append(ask("POST", "senders/", block)["action"])
    yield "Its Undo", undo
    yield "Labelling", to_all("label", label="spam")
    yield "Its Undo", undo
    folder = ask("POST", "folders/", {"name": "All"})["id"]
    yield "Filing", to_all("move", folder=folder)
    yield "Deleting the folder", lambda: ask("DELETE", f"folders/{folder}/")
    mbox = _mbox(corpus.paths("spam"))
    yield "An upload of 1,896", lambda: ask("POST", "imports/?label=spam", mbox)
    copies = user.site.folder / "copies"
    copies.write_bytes(_mbox(corpus.paths("ham")))
    yield "`import_mail` of 4,150", lambda: user.site.run("import_mail", user.name, copies, check=False)
    yield "Rebuilding", lambda: ask("POST", "model/rebuild/")
    yield "Resetting the model", lambda: ask("POST", "model/reset/", {"confirm": True})
    yield "Marking as read", to_all("mark_read")
    most = {"operation": "delete", "filter": {"q": "the"}}
    yield "Deleting most for good", lambda: ask("POST", "messages/bulk/", most)
    yield "Deleting the account", lambda: user.site.python(_CLOSE.format(name=user.name))


def _beside(action: Callable[[], object], other: SiteUser) -> tuple[float, list[list[float]]]:
    """The other user keeps working until the action, and all that it left to the workers, is done."""

    def whole() -> float:
        taken = _seconds(action)
        has_work = _HAS_WORK.format(name=other.name)
        wait_for(lambda: other.site.python(has_work) == "False", PATIENCE, pause=1)
        return taken

    def repeated(job: Callable[[SiteUser], tuple[float, ...]], pause: float) -> list[list[float]]:
        times = [job(other)]
        while not busy.done():
            time.sleep(pause)
            times.append(job(other))
        return [list(column) for column in zip(*times, strict=True)]

    with ThreadPoolExecutor() as pool:
        busy = pool.submit(whole)
        uploads = pool.submit(repeated, _upload, 2)
        corrections = repeated(_correct, 0.5)
        return busy.result(), corrections + uploads.result()


def _correct(user: SiteUser) -> tuple[float, float]:
    started = time.perf_counter()
    route = f"messages/{user.post_mail(_new_mail())['id']}/feedback/"
    posting = time.perf_counter() - started
    labelling = _seconds(lambda: user.api("PUT", route, {"label": "ham"}))
    return max(posting, labelling), _seconds(user.wait_until_learned)


def _upload(user: SiteUser) -> tuple[float]:
    def upload_and_wait() -> None:
        _status, started = user.api("POST", "imports/", _new_mail())
        wait_for(lambda: user.get(f"imports/{started['id']}/")["status"] == "done", PATIENCE, pause=0.1)

    return (_seconds(upload_and_wait),)


def _new_mail() -> bytes:
    return b"From: ann@example.com\nSubject: Minutes %d\n\nHere are the minutes.\n" % next(_numbers)


def _mbox(paths: Sequence[Path]) -> bytes:
    """Each message is made unlike any other."""
    copies = (b"X-Copy: %d\n%b" % (next(_numbers), path.read_bytes()) for path in paths)
    return b"".join(mbox_entry(raw, datetime.now(UTC)) for raw in copies)


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


if __name__ == "__main__":
    run(named_corpora(__doc__, CORPORA))
