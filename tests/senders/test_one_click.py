import socket

import pytest

from mailfilter.senders import one_click
from mailfilter.senders.one_click import Answer
from mailfilter.senders.one_click import post as guarded_post


def resolving(monkeypatch, *addresses):
    """Every name leads to these. Returns the names that were asked for."""
    asked = []

    def resolve(host, port, *args, **kwargs):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (one, port or 0)) for one in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


def test_the_request_holds_the_one_pair_and_no_context(shop):
    assert [one_click.post(f"{shop.url}/leave?u=1#part") for _ in range(2)] == [Answer.ACCEPTED] * 2
    method, path, headers, body = shop.requests[1]
    assert (method, path, body) == ("POST", "/leave?u=1", b"List-Unsubscribe=One-Click")
    assert headers.keys() == {"Host", "Accept-Encoding", "Content-Length", "Content-Type", "User-Agent"}
    assert headers["Host"] == f"localhost:{shop.server_port}"


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("202", Answer.ACCEPTED),
        ("302", Answer.REDIRECTED),
        ("307", Answer.REDIRECTED),
        ("404", Answer.DECLINED),
        ("endless", Answer.ACCEPTED),
        ("huge", Answer.NONE),
    ],
)
def test_one_request_is_made_whatever_the_reply(shop, path, answer):
    assert one_click.post(f"{shop.url}/{path}") == answer
    assert len(shop.requests) == 1


def test_a_reply_that_drips_is_cut_off(shop, monkeypatch):
    monkeypatch.setattr(one_click, "SECONDS", 0.5)
    assert one_click.post(f"{shop.url}/drip") == Answer.NONE


def test_a_certificate_for_another_name_is_sent_nothing(shop):
    assert one_click.post(f"https://127.0.0.1:{shop.server_port}/") == Answer.BAD_CERTIFICATE
    assert not shop.requests


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_loopback_is_refused(shop, host):
    assert guarded_post(f"https://{host}:{shop.server_port}/") == Answer.PRIVATE_ADDRESS
    assert not shop.requests


def test_a_name_that_leads_to_a_private_address_is_not_connected_to(monkeypatch):
    resolving(monkeypatch, "10.0.0.1")
    monkeypatch.setattr(socket, "create_connection", lambda *args: pytest.fail("It connected."))
    assert guarded_post("https://shop.example/") == Answer.PRIVATE_ADDRESS


def test_the_name_is_looked_up_once_and_the_checked_address_is_used(shop, monkeypatch):
    asked = resolving(monkeypatch, "127.0.0.1")
    assert one_click.post(shop.url) == Answer.ACCEPTED
    assert asked == ["localhost", "127.0.0.1"]
