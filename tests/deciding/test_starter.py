import re
from dataclasses import replace

import pytest

from mailfilter.deciding.starter import COUNTS
from mailfilter.mail.tokens import TokenSource, describe_token
from mailfilter.models import Door
from mailfilter.triage.accounts.preferences import preferences_of, set_preferences
from mailfilter.triage.classifier.breakdown.grouping import group
from mailfilter.triage.classifier.breakdown.summary import summarise
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import open_message, read
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.mail import deliver, make_mail

pytestmark = pytest.mark.usefixtures("starter")

PRIZE = make_mail(
    "Congratulations! Claim your free reward",
    "You have been selected for an exclusive reward. Take a short survey and claim it now!\nhttp://zq81k.top/r",
    "Grand Hotel Rewards <GrandHotelRewardsDepartment@xkqwvt.shop>",
)
PHISH = make_mail(
    "【重要】アカウントの利用を制限しました",
    "お支払い方法に問題があります。24時間以内にログインして情報を更新してください。\nhttps://kumo.co.jp.x7fq.top/login",
    "くもカード <account@x7fqzkw.cn>",
)
NOTE = make_mail("Meeting", "Can we move the meeting to 3pm?\nThanks, Tom", "Tom Baker <tom.baker@gmail.com>")
JAPANESE_NOTE = make_mail(
    "日曜日", "日曜日は何時に来られる？お昼を作って待ってるね。", "母 <haha@docomo.ne.jp>"
)


@pytest.mark.parametrize(
    ("raw", "verdict"), [(PRIZE, "spam"), (PHISH, "spam"), (NOTE, "ham"), (JAPANESE_NOTE, "ham")]
)
def test_it_judges_with_no_labels_and_for_a_recipient_with_no_account(owner, raw, verdict):
    assert deliver(owner, raw).verdict == classify(None, raw).verdict == verdict


def test_each_clue_shows_its_part_and_the_summary_gives_a_trait(owner, client):
    message = deliver(owner, PRIZE)
    explained = explain(message)
    assert sum(one.starter for one in explained.explanation.contributions) == pytest.approx(message.log_odds)
    groups = group(explained.explanation, open_message(message))
    assert "The sender’s domain ends in .shop." in summarise(explained, groups)
    named = "The name says Grand Hotel Rewards, but the address is at an unrelated domain."
    assert named in [clue.name for clue in groups["sender"].parts]
    client.force_login(owner)
    assert "comes from the starter" in client.get(f"/messages/{message.pk}/").text


@pytest.mark.parametrize(("raw", "label"), [(PRIZE, "ham"), (NOTE, "spam")])
def test_the_very_first_label_wins(owner, raw, label):
    correcting.label(owner, [deliver(owner, raw).pk], label, Door.WEB)
    learn_all(owner.pk)
    assert classify(owner, raw.replace(b"Subject: ", b"Subject: Again ")).verdict == label


def test_a_good_label_does_not_let_in_spam_that_borrows_the_address(owner):
    def from_tom(raw, result):
        results = f"Authentication-Results: mx.example.org; spf={result} smtp.mailfrom=baker.com; dmarc=none"
        return results.encode() + b"\n" + re.sub(rb"(?m)^From: .*(\n .*)*", b"From: Tom <tom@baker.com>", raw)

    notes = [deliver(owner, from_tom(NOTE + b"!" * number, "pass")) for number in range(3)]
    correcting.label(owner, [notes[0].pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert classify(owner, from_tom(PRIZE, "pass")).assessment.sender_label == "ham"
    forged = classify(owner, from_tom(PRIZE, "fail"))
    assert not forged.sets_advisers_aside
    assert forged.verdict != "ham"


def test_a_user_can_turn_it_off(owner, outsider):
    set_preferences(owner, replace(preferences_of(owner), uses_starter=False))
    assert (classify(owner, PRIZE).verdict, classify(outsider, PRIZE).verdict) == ("unsure", "spam")


def test_it_covers_letters_for_a_user_whose_good_mail_is_all_from_shops(owner):
    arrivals = []
    for number in range(60):
        shop = make_mail(
            "Sale",
            f"Shoes {number}",
            f"Shop{number} <news@shop{number}.com>",
            List_Unsubscribe="<https://x.com>",
        )
        scam = make_mail("Hello", f"Can we talk? Thanks {number}", f"Joe Lee <joe.lee{number}@gmail.com>")
        arrivals += [Arrival(read(shop), "ham"), Arrival(read(scam), "spam")]
    receive_all(owner, arrivals, Door.IMPORT)
    assert classify(owner, NOTE).verdict != "spam"
    set_preferences(owner, replace(preferences_of(owner), uses_starter=False))
    assert classify(owner, NOTE).verdict == "spam"


def test_it_is_small_and_holds_no_address_name_or_server(starter):
    assert COUNTS.stat().st_size < 3_000_000
    names = list(map(describe_token, starter.ratios))
    words = {one.word.lower() for one in names if one.source in ("body", "subject", "opening", "capitals")}
    assert all(word.replace("'", "").isalpha() for word in words)
    assert not words & {"enron", "vince", "john", "amazon", "trump", "田中", "佐藤"}
    assert not {one.source for one in names} & {
        TokenSource.SENDER,
        TokenSource.ROUTE,
        TokenSource.HEADER_VALUE,
        TokenSource.LINK,
    }
