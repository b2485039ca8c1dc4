"""What the migrations work out about mail that earlier releases stored."""

import json

import pytest

from tests.releases.stored_by_1_1_0 import FACTS, MESSAGES, tokens_of
from tests.support.postgres import new_database
from tests.support.site import Site


def empty_site(request, folder):
    url = new_database(request.getfixturevalue("postgres_url")) if request.param == "postgresql" else ""
    return Site(folder, DATABASE_URL=url, REDIS_URL="")


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def from_1_1_0(request, tmp_path_factory):
    site = empty_site(request, tmp_path_factory.mktemp("old"))
    run = "from tests.releases.stored_by_1_1_0 import *; {}()".format
    return json.loads(site.python(run("migrate_and_report"))) | json.loads(site.python(run("report")))


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def migrated(request, tmp_path_factory):
    site = empty_site(request, tmp_path_factory.mktemp("old"))
    return json.loads(site.python("from tests.releases.stored_by_1_0_0 import *; migrate_and_report()"))


def test_twins_are_kept_and_each_is_found_as_itself(migrated):
    assert migrated["messages"] == 10
    assert migrated["recognised"]["twin"] == ["LF twin", "CRLF twin", "LF twin"]


def test_stored_mail_is_recognised_in_every_form(migrated):
    assert migrated["recognised"]["plain"] == ["plain"] * 3
    assert migrated["recognised"]["Takeout"] == ["Takeout"] * 3
    assert migrated["recognised"]["new"] == [None] * 3


def test_each_source_has_the_label_that_it_brought(migrated):
    second = ["import", "second", "spam"]
    posted = {name: [["api", None, ""]] for name in ("corrected", "LF twin", "CRLF twin", "plain", "Takeout")}
    assert migrated["sources"] == posted | {
        "shared": [["import", "first", "ham"], second],
        "gone": [["import", "first", "ham"], second],
        "bare": [["import", "first", ""], second],
        "labelled by a removed import": [["import", "first", ""]],
        "synced": [["imap", None, "ham"]],
        "synced, then imported": [["imap", None, ""], second],
    }


def test_feedback_gets_its_kind_and_the_import_of_its_message(migrated):
    imported = ["import", "first"]
    assert migrated["feedback"] == {
        "shared": [imported] * 2,
        "gone": [imported] * 2,
        "bare": [imported],
        "labelled by a removed import": [imported] * 2,
        "synced": [["first_sync", None]],
        "synced, then imported": [["import", None]],
        "corrected": [["correction", None], ["confirmation", None]],
    }


def test_what_1_1_0_compressed_or_stored_once_is_whole_without_its_dictionary(from_1_1_0):
    assert from_1_1_0["backed_up"] == MESSAGES
    assert from_1_1_0["readings"] == [tokens_of(number) for number in range(MESSAGES)]
    assert from_1_1_0["lessons"] == [[tokens, FACTS] for tokens in from_1_1_0["readings"]]
    assert "Subject: subject0" in from_1_1_0["original"]


def test_the_attachments_of_earlier_mail_are_found_by_name(from_1_1_0):
    assert from_1_1_0["by_file_name"] == 1
