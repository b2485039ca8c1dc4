"""The memory of `serve` after light use and under large messages."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count, product
from urllib.request import ProxyHandler, Request, build_opener

from mailfilter.mail.limits import MEGABYTE
from tests.support.doors import by_http, by_lmtp, by_spamd, discarding_server, short_lines, with_attachment
from tests.support.site import SiteUser

from .harness.corpora import Corpus
from .harness.options import speed_options
from .harness.serving import (
    processes_of,
    processor_seconds,
    proportional_megabytes,
    resident_megabytes,
    serving,
)
from .harness.tables import print_table
from .hostile_mail import japanese

Door = Callable[[SiteUser, bytes], None]
STORING, PASSING_ON = "LMTP, storing", "LMTP, passing on"
DOORS: dict[str, Sequence[Door]] = {
    STORING: [by_lmtp],
    "spamd": [by_spamd],
    "HTTP": [by_http],
    "All three at once": [by_lmtp, by_spamd, by_http],
}
SHORT_LINES, FIVE = "45 MB of short lines", "Five of 25 MB"
_numbers = count()
LOADS: dict[str, Callable[[], list[bytes]]] = {
    FIVE: lambda: [with_attachment(25 * MEGABYTE, next(_numbers)) for _ in range(5)],
    SHORT_LINES: lambda: [short_lines(45 * MEGABYTE, next(_numbers))],
}
SETTLING_SECONDS = 3
SESSION = """
from django.test import Client
client = Client()
client.force_login(User.objects.get())
print(client.cookies["sessionid"].value)
"""


def _use_lightly(user: SiteUser, corpus: Corpus) -> None:
    """Fifty messages by each door, one of them in Japanese. Those by HTTP are labelled and opened."""
    samples = corpus.samples(3, 49)
    for number, sample in enumerate(samples):
        sample.append(b"Subject: %d\n%b" % (number, japanese(1000)))
    cookie = {"Cookie": f"sessionid={user.site.run('shell', '-v0', '-c', SESSION).stdout.strip()}"}
    for number, (posted, checked, delivered) in enumerate(zip(*samples, strict=True)):
        message = user.post_mail(posted, label="ham" if number % 3 else "spam")
        by_spamd(user, checked)
        by_lmtp(user, delivered.replace(b"\n", b"\r\n"))
        for page in ("/inbox/", f"/messages/{message['id']}/"):
            build_opener(ProxyHandler({})).open(Request(user.site.url + page, headers=cookie)).read()
    user.wait_until_learned()


def _after_light_use(corpus: Corpus) -> list[str]:
    with serving() as user:
        _use_lightly(user, corpus)
        time.sleep(SETTLING_SECONDS)
        processes = processes_of(user)
        return [str(len(processes)), f"{proportional_megabytes(processes):.0f}"]


def _under(user: SiteUser, doors: Sequence[Door], load: str) -> list[str]:
    for door in doors:
        door(user, with_attachment(1000))
    time.sleep(SETTLING_SECONDS)
    deliveries = [(door, raw) for door in doors for raw in LOADS[load]()]
    processes = processes_of(user)
    before, start = proportional_megabytes(processes), processor_seconds(processes)
    # Resident memory is quick to read, and rises as much as the proportional.
    resting = peak = resident_megabytes(processes)
    with ThreadPoolExecutor(len(deliveries)) as pool:
        sending = [pool.submit(door, user, raw) for door, raw in deliveries]
        while wait(sending, 0.01).not_done:
            peak = max(peak, resident_megabytes(processes))
    for one in sending:
        one.result()
    seconds = processor_seconds(processes) - start
    time.sleep(SETTLING_SECONDS)
    sizes = (before, before + peak - resting, proportional_megabytes(processes))
    return [*(f"{size:,.0f}" for size in sizes), f"{seconds:.1f}"]


def _large_messages() -> Iterator[list[str]]:
    with serving() as user:
        for load, door in product(LOADS, DOORS):
            yield [load, door, *_under(user, DOORS[door], load)]
    with discarding_server() as address, serving(MAILFILTER_LMTP_FORWARD=address) as user:
        for load in LOADS:
            yield [load, PASSING_ON, *_under(user, [by_lmtp], load)]


def run(corpus: Corpus) -> None:
    print_table("After light use", ["Processes", "Proportional MB"], [_after_light_use(corpus)])
    columns = ["Mail", "Door", "MB before", "Peak", "After", "Processor seconds"]
    print_table("Large messages", columns, _large_messages())


if __name__ == "__main__":
    run(speed_options(__doc__).corpus)
