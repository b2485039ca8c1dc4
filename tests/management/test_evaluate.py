"""None of these tests is given a database, so a query would fail it."""

import json

import pytest
from django.core.management import CommandError, call_command

from mailfilter.evaluation import RECIPES
from tests.support.mail import ham_mail, spam_mail


def corpus(folder, labels=("spam", "ham")):
    lines = []
    for number in range(10):
        for make, label in zip((spam_mail, ham_mail), labels, strict=False):
            (folder / f"{len(lines)}.eml").write_bytes(make(number))
            lines.append(f"{label} {len(lines)}.eml\n")
    (folder / "index").write_text("".join(lines), encoding="utf-8")
    return folder / "index"


@pytest.fixture
def figures(capsys):
    def run(*arguments):
        call_command("evaluate", "--json", *arguments)
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


@pytest.mark.parametrize("model", RECIPES)
def test_every_model_takes_spam_and_folder_corpora(tmp_path, figures, model):
    spam = figures(corpus(tmp_path), "--model", model)
    assert (spam["task"], spam["messages"], spam["once_ready"]["unsure"]["total"]) == ("spam", 20, 10)
    folders = figures(corpus(tmp_path, ("懸賞", "work")), "--model", model)
    assert (folders["task"], folders["folders"]) == ("folders", 2)
    assert 50 < folders["accuracy"]["percent"] <= 90


def test_scores_have_a_line_for_each_message_whatever_the_case_of_the_labels(tmp_path, capsys):
    call_command("evaluate", corpus(tmp_path, ("Spam", "HAM")), "--scores", tmp_path / "scores")
    rows = [line.split("\t") for line in (tmp_path / "scores").read_text().splitlines()]
    assert (len(rows), rows[0], rows[-1][:2]) == (20, ["spam", "unsure", "0.0"], ["ham", "ham"])
    assert float(rows[-1][2]) < 0
    assert "50.00% (10 of 20)" in capsys.readouterr().out


def test_learning_only_mistakes_changes_the_scores(tmp_path):
    for feedback in ("all", "mistakes"):
        arguments = ["--model", "bernoulli", "--feedback", feedback, "--scores", tmp_path / feedback]
        call_command("evaluate", corpus(tmp_path), *arguments)
    every, mistakes = ((tmp_path / name).read_text().splitlines() for name in ("all", "mistakes"))
    assert every[:11] == mistakes[:11] and every[-1] != mistakes[-1]


@pytest.mark.parametrize("labels", [("spam", "ham"), ("spam",), ("a", "b")])
def test_the_plot_is_written(tmp_path, labels):
    call_command("evaluate", corpus(tmp_path, labels), "--plot", tmp_path / "curves.svg")
    assert "Learning curve" in (tmp_path / "curves.svg").read_text(encoding="utf-8")


def test_an_unreadable_message_is_named_and_counted(tmp_path, capsys):
    index = corpus(tmp_path)
    (tmp_path / "3.eml").unlink()
    (tmp_path / "4.eml").write_bytes(b"")
    call_command("evaluate", index, "--json")
    out, errors = capsys.readouterr()
    assert (json.loads(out)["messages"], json.loads(out)["unreadable"]) == (18, 2)
    assert "3.eml: There is no such file" in errors and "4.eml: The file is empty" in errors


@pytest.mark.parametrize(
    ("text", "error"), [("", "lists no messages"), ("spam\n", "line 1"), ("ham gone", "No message could")]
)
def test_a_bad_index_is_refused(tmp_path, text, error):
    (tmp_path / "index").write_text(text)
    with pytest.raises(CommandError, match=error):
        call_command("evaluate", tmp_path / "index")


@pytest.mark.parametrize(
    ("option", "name", "error"),
    [
        ("--scores", "missing/scores", "Cannot write"),
        ("--plot", "missing/curves.png", "Cannot write"),
        ("--plot", "curves.txt", "must end in"),
        ("--scores", "index", "named twice"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, capsys, option, name, error):
    with pytest.raises(CommandError, match=error):
        call_command("evaluate", corpus(tmp_path), option, tmp_path / name)
    assert capsys.readouterr() == ("", "")
