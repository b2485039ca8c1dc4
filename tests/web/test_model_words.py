import csv
import io

import pytest

from mailfilter.models import Door
from mailfilter.triage.classifier import tracing
from mailfilter.triage.classifier.counts import classifier_of, load_model
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.vocabulary import Vocabulary
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.web.model.spreadsheet import as_text
from tests.support.mail import deliver, make_mail, train


@pytest.fixture
def trained(owner):
    train(owner)
    for name, word in (("=1+1", "invoice"), ("旅行", "flight")):
        message = deliver(owner, make_mail(word, word))
        correcting.move(owner, [message.pk], folders.create_folder(owner, name), Door.WEB)
    learn_all(owner.pk)


def listed(client, **query):
    lists = client.get("/model/", query).context["lists"]
    return {one["group"].name: [marker.token for marker, _ in one["words"]] for one in lists}


def test_strength_is_what_the_word_contributes_to_a_verdict(owner, trained):
    model = load_model(classifier_of(owner.pk))
    markers = list(Vocabulary(owner).markers("spam"))
    expected = [model.log_odds([one.token], "spam", "ham") / model.weights([one.token])[0] for one in markers]
    assert markers and [one.strength for one in markers] == pytest.approx(expected)
    assert [one.strength for one in markers] == sorted((one.strength for one in markers), reverse=True)


@pytest.mark.parametrize("typed", ["casino", " CASINO ", "ＣａＳｉ"])
def test_search_ignores_width_and_case(signed_in, trained, typed):
    found = listed(signed_in, q=typed)
    assert "casino" in found["Spam"] and not found["Not spam"]


def test_a_trait_is_found_by_the_sentence_that_is_shown(signed_in, owner, trained):
    correcting.label(owner, [deliver(owner, make_mail(body="https://bit.ly/3xYz9Q")).pk], "spam", Door.WEB)
    learn_all(owner.pk)
    assert listed(signed_in, q="hides where it leads")["Spam"] == ["trait:link_shortened"]


def test_each_folder_has_its_own_words(signed_in, trained):
    found = listed(signed_in, q="flight")
    assert "flight" in found["旅行"] and not found["=1+1"]


def test_an_ignored_word_marks_nothing(signed_in, owner, trained):
    tracing.set_ignored(owner, "casino", True)
    assert not {"casino", "subject:casino"} & set(listed(signed_in, q="casino")["Spam"])


def test_one_list_can_be_opened_whole(signed_in, owner, trained):
    assert len(listed(signed_in, marks="spam", page="x")["Spam"]) == Vocabulary(owner).size("spam") > 10
    assert signed_in.get("/model/", {"marks": "nothing"}).status_code == 404


def test_the_export_keeps_japanese_and_holds_no_formula(signed_in, trained):
    content = signed_in.get("/model/words.csv").content
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert {("Spam", "当選"), ("Spam", "'@lottery.example"), ("Folder: 旅行", "flight")} <= {
        (row[0], row[1]) for row in rows
    }
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


@pytest.mark.parametrize("cell", ["=A1", " +1", "-x", "@x", "\tx", "＝A1", "007", "1-2", "1e5", "true"])
def test_what_excel_would_rewrite_is_marked_as_text(cell):
    assert as_text(cell) == "'" + cell


def test_another_user_sees_none_of_the_words(client, trained, outsider):
    client.force_login(outsider)
    assert b"No words to show yet" in client.get("/model/").content
    assert len(client.get("/model/words.csv").content.splitlines()) == 1


def test_a_list_that_has_no_words_yet_shows_the_empty_state(signed_in):
    assert "No words to show yet" in signed_in.get("/model/", {"marks": "spam"}).text
