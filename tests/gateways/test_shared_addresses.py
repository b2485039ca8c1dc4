import pytest

from mailfilter.gateways.lmtp import forwarding
from mailfilter.gateways.lmtp.storing import Storing
from mailfilter.gateways.spamd.answering import answer
from mailfilter.gateways.spamd.protocol import Request
from mailfilter.triage.accounts import site_mail, staffing
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.web.staff_notices import staff_notices
from tests.support.mail import make_mail

SALES = "sales@example.org"
MAIL = make_mail("Order", sender="buyer@shop.example")


@pytest.fixture
def both(owner, outsider):
    for user in (owner, outsider):
        staffing.set_addresses(staffing.command_line(), user, [SALES, f"{user.username}@example.org"])
    add_rule(owner, "block", "domain", "shop.example")
    return owner, outsider


def test_each_user_gets_a_copy_but_no_private_mail_goes_there(both):
    assert Storing("buyer@shop.example", [], MAIL).deliver(SALES).startswith("250")
    assert [user.messages.get().verdict == "spam" for user in both] == [True, False]
    assert site_mail.address_of(both[0]) == "owner@example.org"
    assert f"shared your address {SALES}" in staff_notices(both[0])[0]


def test_the_mildest_verdict_is_passed_on_and_a_rescue_teaches_each_kept_copy(
    both, settings, monkeypatch, tmp_path
):
    settings.LMTP_KEEP_COPY, settings.DATA_DIR, passed_on = True, tmp_path, []
    monkeypatch.setattr(forwarding, "offer", lambda *given: passed_on.append(b"".join(given[4:])) or "250 OK")
    forwarding.Forwarding("buyer@shop.example", [], MAIL).deliver(SALES)
    assert b"X-Spam-Flag" not in passed_on[0]
    assert b"Spam: False" in answer(Request("CHECK", (1, 5), {"user": SALES}, MAIL))
    answer(Request("TELL", (1, 5), {"user": SALES, "set": "local", "message-class": "ham"}, passed_on[0]))
    assert [user.messages.get().label for user in both] == ["ham", "ham"]
