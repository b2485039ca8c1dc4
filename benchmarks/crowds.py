"""How long a small message takes beside idle clients and stalled downloads, and on the unloaded site."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from statistics import median

from mailfilter.mail.limits import MEGABYTE
from tests.support.doors import by_http, by_lmtp, by_spamd, connect, stalled_export, with_attachment
from tests.support.site import SiteUser

from .harness.options import SpeedOptions
from .harness.serving import serving
from .harness.tables import print_table

ROUNDS = 21
PATIENCE_SECONDS = 20
SETTLING_SECONDS = 2

Door = Callable[[SiteUser, bytes, int], None]


def _milliseconds(door: Door, user: SiteUser) -> list[float]:
    times = []
    for _ in range(ROUNDS):
        raw, start = with_attachment(1000, time.time_ns()), time.perf_counter()
        door(user, raw, PATIENCE_SECONDS)
        times.append(1000 * (time.perf_counter() - start))
    return times


def _beside(
    door: Door, user: SiteUser, number: int, hold: Callable[[], AbstractContextManager[object]]
) -> list[str]:
    alone = _milliseconds(door, user)
    with ExitStack() as stack:
        for _ in range(number):
            stack.enter_context(hold())
        time.sleep(SETTLING_SECONDS)
        crowded = _milliseconds(door, user)
    usual = median(alone + _milliseconds(door, user))
    return [f"{usual:.0f}", f"{median(crowded):.0f}", f"{max(crowded):.0f}", f"{median(crowded) / usual:.1f}"]


def _rows(user: SiteUser) -> Iterator[list[str]]:
    site, other = user.site, user.site.add_user()
    for number in range(6):
        by_http(other, with_attachment(10 * MEGABYTE, number))
    for number in (4, 40):
        yield [
            "HTTP",
            f"{number} stalled exports",
            *_beside(by_http, user, number, lambda: stalled_export(other)),
        ]
    doors = [
        ("HTTP", by_http, site.port),
        ("spamd", by_spamd, site.spamd_port),
        ("LMTP", by_lmtp, site.lmtp_port),
    ]
    for name, door, port in doors:
        for number in (100, 900):
            yield [name, f"{number} idle sockets", *_beside(door, user, number, partial(connect, port))]


def run(options: SpeedOptions | None = None) -> None:
    with serving() as user:
        columns = ["Door", "Beside", "Unloaded", "Median", "Longest", "Median / unloaded"]
        print_table("Milliseconds for a small message", columns, _rows(user))
        print(f"\nTracebacks in the log: {user.site.log.read_text().count('Traceback')}")


if __name__ == "__main__":
    run()
