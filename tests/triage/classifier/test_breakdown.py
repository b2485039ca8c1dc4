import math
from dataclasses import replace

import pytest
from django.utils import translation

from mailfilter.deciding import FolderChoice
from mailfilter.models import Folder
from mailfilter.senders import Assessment, Check, Finding
from mailfilter.triage.classifier.breakdown.bundling import Bundle, rows_of
from mailfilter.triage.classifier.breakdown.grouping import group
from mailfilter.triage.classifier.breakdown.summary import summarise, summarise_folder
from mailfilter.triage.classifier.breakdown.topics import ClueKind, kinds_of
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.reading import open_message, read
from mailfilter.triage.mailbox.rules import add_rule
from tests.support import sharing
from tests.support.explanations import explanation_of, random_explanation
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


def parsed(subject="Hello", body="Some text."):
    return read(make_mail(subject, body)).parsed


def sentence(message, **changes):
    explanation = changes.pop("explanation", None)
    explained = replace(explain(message), **changes)
    if explanation:
        vars(explained)["explanation"] = explanation
    return summarise(explained, group(explained.explanation, open_message(message)))


def assert_adds_up(clue):
    if not clue.parts:
        assert len(clue.terms) <= 1
        return
    rows = rows_of(clue)
    assert sorted(token for row in rows for token in row.tokens) == sorted(clue.tokens)
    assert math.fsum(row.contribution for row in rows) == pytest.approx(clue.contribution, abs=1e-12)
    heaviest = max(rows, key=lambda row: abs(row.contribution))
    strongest = next(one for one in clue.parts if one.contribution * heaviest.contribution >= 0)
    assert heaviest.name.startswith(strongest.name)
    assert len(rows) <= (50 if isinstance(clue, Bundle) else 15)
    for part in rows:
        assert_adds_up(part)


@pytest.mark.parametrize("seed", range(40))
def test_every_term_is_in_one_group_and_every_level_adds_up(seed):
    explanation, message = random_explanation(seed)
    groups = group(explanation, message)
    total = math.fsum([explanation.prior, *(one.contribution for one in groups.values())])
    assert total == pytest.approx(explanation.log_odds, abs=1e-12)
    kinds = kinds_of([one.token for one in explanation.contributions])
    assert sorted((token, kind) for kind, one in groups.items() for token in one.tokens) == sorted(
        (one.token, kinds[one.token]) for one in explanation.contributions if one.contribution
    )
    for one in groups.values():
        assert_adds_up(one)


def test_a_long_text_of_weak_clues_takes_few_rows_at_every_level():
    weights = {f"word{number}": (-1 if number % 4 else 1) / (number + 50) for number in range(1500)}
    wording = group(explanation_of(weights), parsed())[ClueKind.WORDING]
    assert rows_of(wording)[0].name == "word1 · word2"
    assert_adds_up(wording)


def test_the_tokens_of_one_word_share_a_row():
    weights = {"free": 1, "subject:free": 1, "capitals:FREE": 1, "opening:free": 1}
    groups = group(explanation_of(weights), parsed("FREE", "FREE"))
    assert [(one.name, one.contribution) for one in groups[ClueKind.SUBJECT].parts] == [("free", 4)]


@pytest.mark.parametrize(
    ("body", "weights", "names"),
    [
        ("今すぐ。会議", {"今": 1, "すぐ": 1, "会議": 1}, ["今すぐ", "会議"]),
        ("Click here, meeting", {"click": 1, "here": 1, "meeting": 1}, ["Click here", "meeting"]),
        ("cash meeting prize", {"cash": 2, "meeting": -3, "prize": 1}, ["meeting", "cash", "prize"]),
        ("win cash and", {"win": 2, "cash": 2, "and": 1}, ["win cash", "and"]),
    ],
)
def test_neighbours_that_pull_the_same_way_join_into_a_phrase(body, weights, names):
    wording = group(explanation_of(weights), parsed(body=body))[ClueKind.WORDING]
    assert [one.name for one in wording.parts] == names


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "en",
            "This looks like spam, mainly because of its wording (“Click here”, “cash”). "
            "Its sender (sender@example.com) pointed the other way, but less strongly.",
        ),
        (
            "ja",
            "主に本文の表現（「Click here」、「cash」）から、迷惑メールと判断しました。"
            "差出人（sender@example.com）は逆の傾向ですが、判断を変えるほどではありません。",
        ),
    ],
)
def test_the_sentence_says_what_decided_and_what_spoke_against_it(owner, language, expected):
    message = deliver(owner, make_mail(body="Click here. cash"))
    explanation = explanation_of({"click": 3, "here": 2, "cash": 2, "from:@example.com": -2})
    with translation.override(language):
        assert sentence(message, explanation=explanation, is_ready=True, model_verdict="spam") == expected


def test_the_sentence_quotes_the_writer_s_phrases_and_says_what_of_the_route_counted(owner):
    body = "On Fri, Tom wrote:\n> Date: Monday\n\nCheers. The kernel patch. Agenda."
    message = deliver(owner, make_mail(body=body, List_Id="<dev.example>"))
    weights = {"wrote": -2, "fri": -2, "monday": -2, "cheers": -1.5, "kernel": -0.5, "patch": -0.5}
    [listed, *_others] = (one for one in read(message.original.raw).tokens if "list-id" in one)
    explanation = explanation_of(weights | {listed: -9})
    assert sentence(message, explanation=explanation, is_ready=True, model_verdict="ham") == (
        "This looks like good mail, mainly because of its delivery route (mailing list) "
        "and its wording (“kernel patch”, “Cheers”)."
    )


def test_the_sentence_names_both_sides_of_a_doubt(owner):
    explanation = explanation_of({"text": 2, "subject:hello": -1.5})
    assert sentence(deliver(owner, make_mail()), explanation=explanation, is_ready=True) == (
        "The clues disagree: its wording (“text”) pointed to spam, but its subject (“Hello”) to good mail."
    )


def test_the_sentence_says_when_the_score_does_not_decide(owner):
    message = deliver(owner, ham_mail())
    assert sentence(message).endswith("until you have marked enough mail of each kind.")
    train(owner)
    add_rule(owner, "block", "domain", "office.example")
    assert sentence(message).startswith("Your rule blocks office.example. The score leans to good mail")


def test_the_sentence_names_a_check_and_the_credit_that_it_cancels(owner):
    train(owner)
    message = deliver(owner, ham_mail())
    forged = Assessment((Finding(Check.FORGED_SENDER, 5.0),))
    assert sentence(message, assessment=forged, log_odds=5.0, model_verdict="spam") == (
        "This looks like spam, mainly because of a check (forged sender). "
        "The rest looks like good mail, but an impostor can copy that."
    )


def test_the_sentence_credits_colleagues(owner):
    sharing.colleagues()
    assert sentence(deliver(owner, spam_mail())).startswith("Going by what colleagues have taught")


def test_a_folder_s_prior_is_recent_filing():
    explanation = explanation_of({"text": 0.2}, prior=2.0)
    choice = FolderChoice(Folder(name="Work"), None, explanation, is_suggested=True, is_sure=False)
    assert summarise_folder(choice, group(explanation, parsed())) == (
        "It fits “Work” better than “Inbox”, mainly because of your recent filing."
    )
