"""Idle clients, slow ones and large messages, on a real site."""

import fcntl
import smtplib
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import pytest

from mailfilter.gateways.listening import MAX_OPEN
from mailfilter.mail.limits import MEGABYTE
from tests.support.doors import (
    OpenSite,
    by_http,
    by_lmtp,
    by_spamd,
    connect,
    short_lines,
    stalled_export,
    with_attachment,
)
from tests.support.services import wait_for

DOORS = {"web": by_http, "spamd": by_spamd, "lmtp": by_lmtp}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with OpenSite(tmp_path_factory.mktemp("crowds")) as site:
        user = site.add_user()
        for door in DOORS.values():
            door(user, with_attachment(100))
        yield user
        assert "Traceback" not in site.log.read_text()


def port_of(site, name):
    return getattr(site, f"{name}_port", site.port)


def memory(process, figure):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition(f"{figure}:")[2].split()[0]) * 1024


@pytest.mark.parametrize("opening", [b"", b"P"])
@pytest.mark.parametrize("name", DOORS)
def test_idle_clients_make_way_for_a_new_one(user, name, opening):
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(port_of(user.site, name), 10)) for _ in range(MAX_OPEN + 20)]
        for client in idle[-150:]:
            client.send(opening)
        DOORS[name](user, with_attachment(100), seconds=10)
        assert idle[0].makefile("rb").read()[:3] in (b"", b"220")


def test_a_cached_lmtp_connection_outlasts_clients_that_say_nothing(user):
    with smtplib.LMTP("127.0.0.1", user.site.lmtp_port, "localhost") as cached, ExitStack() as stack:
        cached.sendmail("", [user.name], with_attachment(100, 1))
        for _ in range(MAX_OPEN):
            assert stack.enter_context(connect(user.site.lmtp_port)).recv(3) == b"220"
        assert cached.sendmail("", [user.name], with_attachment(100, 2)) == {}


def test_large_messages_wait_for_their_turn_at_every_door_and_small_ones_pass(user):
    large = with_attachment(MEGABYTE + 1000)
    with ThreadPoolExecutor(7) as pool:
        with (user.site.folder / "data" / "large-mail.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            waiting = [pool.submit(door, user, large) for door in [by_lmtp, by_spamd, *[by_http] * 5]]
            assert not wait(waiting, 1).done
            for door in DOORS.values():
                door(user, with_attachment(100), seconds=20)
        assert not any(one.exception() for one in waiting)


@pytest.mark.parametrize("name", DOORS)
def test_short_lines_cost_a_few_times_their_size_and_that_is_given_back(user, name):
    process, size = user.site.child(name), 10 * MEGABYTE
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")
    before = memory(process, "VmRSS")
    DOORS[name](user, short_lines(size, len(name)))
    assert memory(process, "VmHWM") - before < 9 * size
    wait_for(lambda: memory(process, "VmRSS") - before < size, seconds=10)


def test_stalled_downloads_hold_up_nobody_and_arrive_whole(user):
    for number in range(3):
        by_http(user, with_attachment(12 * MEGABYTE, number))
    with ExitStack() as stack:
        downloads = [stack.enter_context(stalled_export(user)) for _ in range(5)]
        by_http(user, with_attachment(100), seconds=20)
        assert downloads[0].read().endswith(with_attachment(12 * MEGABYTE, 2) + b"\n")
