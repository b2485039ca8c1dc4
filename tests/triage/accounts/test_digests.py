import re
from dataclasses import replace
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from mailfilter import tasks
from mailfilter.gateways.lmtp.storing import Storing
from mailfilter.mail.stamping import stamp
from mailfilter.models import Door, Lease, Lesson, Profile, SiteEvent
from mailfilter.triage.accounts import digests, site_mail, staffing
from mailfilter.triage.accounts.preferences import preferences_of, set_preferences
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core import jobs
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.operations.health import site_health
from mailfilter.web.dashboard.problems import problems_of
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train
from tests.support.services import free_port


class Server:
    def __init__(self):
        self.taken, self.reply = [], "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply == "hang up":
            server.transport.abort()
        if self.reply.startswith("250"):
            self.taken.append(envelope.original_content)
        return self.reply

    def text(self):
        [raw] = self.taken
        return message_from_bytes(raw, policy=policy.default).get_content()


@pytest.fixture
def smtp(settings, owner):
    server = Server()
    controller = Controller(server, "127.0.0.1", free_port(), server_hostname="localhost")
    controller.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", controller.port
    settings.SMTP_URL, settings.SITE_URL = "smtp://127.0.0.1", "http://testserver"
    owner.addresses.create(address="owner@example.org")
    train(owner)
    set_preferences(owner, replace(preferences_of(owner), digest="daily"))
    yield server
    controller.stop()


def a_day_passes():
    Profile.objects.update(digest_through=timezone.now() - timedelta(days=1))


def test_it_lists_the_most_doubtful_first_as_text_and_is_sent_neither_twice_nor_empty(owner, smtp):
    deliver(owner, ham_mail())
    tasks.send_digest(owner.pk)
    assert not smtp.taken
    deliver(owner, spam_mail())
    deliver(owner, make_mail("<b>Odd</b> Not spam: http://evil.example", "Nothing known"))
    a_day_passes()
    for _ in range(2):
        tasks.send_digest(owner.pk)
    text = smtp.text()
    assert 0 < text.index("[Unsure] <b>Odd</b> Not spam: http: //evil") < text.index("[Spam] winner")
    assert not digests.DIGEST.waiting()


def test_it_is_in_the_users_language_and_is_tried_again_after_a_deferral(client, owner, smtp):
    client.force_login(owner)
    form = {"spam_threshold": "2.75", "digest": "weekly"}
    assert client.post("/settings/", form, headers={"Accept-Language": "ja"}).status_code == 302
    deliver(owner, spam_mail())
    smtp.reply = "451 Later"
    with pytest.raises(OSError, match="Later"):
        tasks.send_digest(owner.pk)
    smtp.reply = "250 OK"
    tasks.send_digest(owner.pk)
    assert "迷惑メールではない" in smtp.text() and classify(owner, smtp.taken[0]).log_odds == -20


def test_its_link_changes_that_one_message_only_when_the_button_is_pressed(client, owner, smtp, monkeypatch):
    message = deliver(owner, spam_mail())
    tasks.send_digest(owner.pk)
    link = re.search(r"/not-spam/\S+", smtp.text())[0]
    other = deliver(owner, spam_mail(1))
    assert "winner" in client.get(link).text and not owner.actions.exists()
    assert client.post(link.replace(f"/{message.pk}-", f"/{other.pk}-")).status_code == 404
    assert "It is now in Inbox" in client.post(link, follow=True).text
    assert list(owner.actions.values_list("door", "steps__message")) == [("digest", message.pk)]
    monkeypatch.setattr(digests, "LINK_LIFETIME", timedelta(0))
    assert client.get(link).status_code == 404


def test_it_is_never_judged_or_learned_and_its_seal_fits_nothing_else(owner, smtp):
    deliver(owner, spam_mail())
    tasks.send_digest(owner.pk)
    [raw], lessons = smtp.taken, Lesson.objects.count()
    add_rule(owner, "block", "domain", "localhost")
    message = deliver(owner, raw)
    assert (message.place, classify(owner, raw).verdict) == ("inbox", "ham")
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    assert Lesson.objects.count() == lessons
    assert classify(owner, raw + b"casino").verdict == "spam"


def test_a_password_link_goes_by_the_same_route(client, owner, outsider, smtp):
    site_mail.send_password_link(owner, staffing.reset_password(outsider, owner))
    link = re.search(r"/set-password/\S+", smtp.text())[0]
    assert "You will sign in as owner" in client.get(link, follow=True).text


def test_with_the_server_down_all_digests_wait_and_none_is_lost(owner, outsider, smtp, settings):
    deliver(owner, spam_mail())
    set_preferences(outsider, replace(preferences_of(outsider), digest="daily"))
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    with pytest.raises(ConnectionRefusedError):
        tasks.send_digest(owner.pk)
    assert not digests.DIGEST.waiting()
    settings.EMAIL_PORT = port
    SiteEvent.objects.update(happened_at=timezone.now() - digests.PAUSE)
    tasks.send_digest(owner.pk)
    assert "winner" in smtp.text()


def test_a_digest_that_is_cut_off_is_sent_again(owner, smtp):
    deliver(owner, spam_mail())
    smtp.reply = "hang up"
    with pytest.raises(OSError, match="closed"):
        tasks.send_digest(owner.pk)
    smtp.reply = "250 OK"
    SiteEvent.objects.update(happened_at=timezone.now() - digests.PAUSE)
    tasks.send_digest(owner.pk)
    assert "winner" in smtp.text()


def test_a_deferred_digest_rests_and_holds_up_nobody_elses(owner, outsider, smtp, monkeypatch):
    deliver(owner, spam_mail())
    set_preferences(outsider, replace(preferences_of(outsider), digest="daily"))
    smtp.reply, called = "452 Full", []
    with pytest.raises(OSError, match="Full"):
        tasks.send_digest(owner.pk)
    Lease.objects.update(failed_at=timezone.now() - 2 * jobs.REST_AFTER_FAILURE)
    monkeypatch.setattr(jobs, "call", lambda job, user_id: called.append(user_id))
    jobs.call_waiting([digests.DIGEST])
    assert called == [outsider.pk]


def test_a_full_digest_of_odd_subjects_keeps_its_seal_through_our_own_doors(owner, smtp):
    add_rule(owner, "block", "domain", "odd.example")
    subjects = [
        "ｶﾞ当選e\u0301\u200b\u3164" * 30,
        "<html><body>=3D &amp; \x1b$B",
        "From . begin 644 x",
        "ÿ" * 200,
    ]
    for number in range(digests.MOST_LISTED):
        deliver(owner, make_mail(subjects[number % 4], f"n{number}", f"{'a' * 60}@odd.example"))
    tasks.send_digest(owner.pk)
    stamped = b"".join(stamp(smtp.taken[0], [("X-Spam-Level", "")]))
    assert Storing("", [], stamped).deliver("owner") == "250 2.0.0 Stored as ham"
    assert owner.messages.latest("pk").log_odds == classify(owner, stamped).log_odds == -20


@pytest.mark.parametrize(("reply", "attempts"), [("452 Full", jobs.ATTEMPTS), ("550 Unknown", 1)])
def test_a_digest_that_keeps_failing_is_given_up_and_reported(client, owner, smtp, reply, attempts):
    deliver(owner, spam_mail())
    smtp.reply = reply
    for _ in range(attempts):
        assert not site_health().without_digest
        with pytest.raises(OSError, match=reply[4:]):
            tasks.send_digest(owner.pk)
    assert not digests.DIGEST.waiting()
    assert "The digest could not be sent to owner." in [one.what for one in problems_of(site_health())]
    client.force_login(owner)
    assert "Your last digest could not be sent" in client.get("/settings/").text
    smtp.reply = "250 OK"
    a_day_passes()
    Profile.objects.update(digest_failed_at=timezone.now() - digests.GIVEN_UP_FOR)
    tasks.send_digest(owner.pk)
    assert "winner" in smtp.text() and not site_health().without_digest
