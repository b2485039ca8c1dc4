import pytest
from django.core.management import CommandError, call_command

from mailfilter.models import Door
from mailfilter.triage.accounts.api_tokens import find_token
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox import correcting
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import ham_mail, spam_mail, train


@pytest.fixture
def corpus(tmp_path):
    lines = []
    for number in range(6):
        for label, make in (("spam", spam_mail), ("ham", ham_mail)):
            (tmp_path / f"{label}{number}.eml").write_bytes(make(number))
            lines.append(f"{label} {label}{number}.eml\n")
    (tmp_path / "index").write_text("".join(lines))
    return tmp_path / "index"


def test_an_index_is_learned_when_the_command_returns(owner, corpus):
    call_command("import_mail", "owner", corpus, "--index")
    status = model_status(owner)
    assert (status.spam_labels, status.ham_labels, status.pending_feedback) == (6, 6, 0)
    assert_counts_equal_lessons(owner)


def test_importing_again_adds_nothing_and_keeps_the_users_corrections(owner, corpus, capsys):
    call_command("import_mail", "owner", corpus, "--index")
    corrected = owner.messages.filter(label="spam").first()
    correcting.label(owner, [corrected.pk], "ham", Door.WEB)
    call_command("import_mail", "owner", corpus, "--index")
    assert "0 imported, 12 already there" in capsys.readouterr().out
    assert owner.messages.get(pk=corrected.pk).label == "ham"


def test_a_wrong_label_is_mended_by_importing_with_the_right_one(owner, corpus):
    for label in ("ham", "spam"):
        call_command("import_mail", "owner", corpus.parent / "spam0.eml", "--label", label)
    assert (owner.messages.get().place, model_status(owner).ham_labels) == ("spam", 0)
    assert_counts_equal_lessons(owner)


def test_files_that_cannot_be_read_are_named_and_the_rest_imported(owner, tmp_path, capsys):
    (tmp_path / "a.eml").write_bytes(b"")
    (tmp_path / "b.eml").write_bytes(ham_mail())
    with pytest.raises(CommandError):
        call_command("import_mail", "owner", tmp_path, tmp_path / "absent.eml")
    errors = capsys.readouterr().err
    assert "a.eml" in errors and "absent.eml" in errors
    assert owner.messages.count() == 1


def test_an_index_with_other_labels_is_refused_before_anything_is_stored(owner, corpus):
    corpus.write_text(corpus.read_text() + "receipts ham0.eml\n")
    with pytest.raises(CommandError, match="receipts"):
        call_command("import_mail", "owner", corpus, "--index")
    assert not owner.messages.exists()


def test_classify_prints_a_line_a_message_and_stores_nothing(owner, corpus, capsys):
    train(owner)
    call_command("classify", "owner", corpus, "--index")
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [verdict for verdict, _, _ in rows] == ["spam", "ham"] * 6
    assert float(rows[0][1]) > 0.9 and rows[0][2].endswith("spam0.eml")
    assert owner.messages.count() == 12


def test_apitoken_prints_a_working_token_and_nothing_else(owner, capsys):
    call_command("apitoken", "owner")
    assert find_token(capsys.readouterr().out.removesuffix("\n")).owner == owner


def test_an_unknown_user_is_named(db):
    with pytest.raises(CommandError, match="nobody"):
        call_command("apitoken", "nobody")


def test_classify_keeps_the_order_of_many_messages_across_processes(owner, corpus, capsys):
    train(owner)
    corpus.write_text(corpus.read_text() * 30)
    call_command("classify", "owner", corpus, "--index")
    assert [line.split("\t")[0] for line in capsys.readouterr().out.splitlines()] == ["spam", "ham"] * 180


def test_importing_one_class_after_the_other_teaches_as_if_they_had_taken_turns(owner, outsider, corpus):
    for label in ("spam", "ham"):
        call_command("import_mail", "owner", *sorted(corpus.parent.glob(f"{label}*.eml")), "--label", label)
    call_command("import_mail", "outsider", corpus, "--index")
    assert stored_counts(owner) == stored_counts(outsider)
    assert_counts_equal_lessons(owner)
