"""What 200 clients that wait at `changes/?wait=` cost everyone else, and how soon a change reaches them."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from statistics import median

from tests.support.site import SiteUser

from .harness.client import api_endpoint
from .harness.sites import new_user, scratch_folder

CLIENTS = 200
REQUESTS = 150
ROUNDS = 3


def ham_mail(number: int) -> bytes:
    return b"From: ann@example.org\nSubject: Minutes %d\n\nThe agenda and the budget are attached.\n" % number


@contextmanager
def waiting(user: SiteUser) -> Iterator[list[HTTPConnection]]:
    route = f"changes/?cursor={user.get('changes/?cursor=now')['cursor']}"
    with ExitStack() as stack:
        clients = [
            stack.enter_context(closing(HTTPConnection("127.0.0.1", user.site.port, timeout=60)))
            for _ in range(CLIENTS)
        ]
        for client in clients:
            client.request(
                "GET", f"/api/v1/{route}&wait=60", headers={"Authorization": f"Bearer {user.token}"}
            )
        user.get(f"{route}&wait=1")  # behind them in the queue
        yield clients


def milliseconds_a_request(user: SiteUser) -> float:
    endpoint, messages = api_endpoint(user, "classify/"), [ham_mail(number) for number in range(REQUESTS)]
    start = time.perf_counter()
    endpoint.post_each(messages)
    return 1000 * (time.perf_counter() - start) / REQUESTS


def run() -> None:
    with scratch_folder() as scratch:
        user = new_user(scratch)
        with user.site:
            other, web = user.site.add_user(), user.site.child("web")
            milliseconds_a_request(other)
            megabytes = web.memory_info().rss / 2**20
            alone, beside, answered, grown = [], [], [], []
            for number in range(ROUNDS):
                alone.append(milliseconds_a_request(other))
                with waiting(user) as clients:
                    beside.append(milliseconds_a_request(other))
                    grown.append(web.memory_info().rss / 2**20 - megabytes)
                    start = time.perf_counter()
                    message = user.post_mail(ham_mail(number))
                    if not all(b'"id":%d,' % message["id"] in one.getresponse().read() for one in clients):
                        raise RuntimeError("A waiting client was not told of the message.")
                    answered.append(time.perf_counter() - start)
    print(f"classify/: {median(alone):.1f} ms alone, {median(beside):.1f} ms beside {CLIENTS} waiting")
    print(
        f"All had a new message after {median(answered):.1f} s. The web process grew by {max(grown):.0f} MB."
    )


if __name__ == "__main__":
    run()
