"""A use case refuses what is unfit or another's by itself, whatever a door has checked."""

import math
from dataclasses import replace

import pytest

from mailfilter.models import Action, ActionKind, Door, Place
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.accounts.preferences import Preferences, preferences_of, set_preferences
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, listing
from mailfilter.triage.mailbox.amending import amend_message
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.transfer.exporting import export
from tests.support.mail import deliver, make_mail


@pytest.mark.parametrize(
    "unfit",
    [
        {"spam_threshold": -1},
        {"spam_threshold": 21},
        {"spam_threshold": math.nan},
        {"keep_spam_days": 0},
        {"keep_trash_days": 3651},
    ],
    ids=str,
)
def test_a_setting_out_of_range_is_refused(owner, unfit):
    at_the_limits = Preferences(20, True, 1, None)
    set_preferences(owner, at_the_limits)
    with pytest.raises(Refused, match=next(iter(unfit))):
        set_preferences(owner, replace(at_the_limits, **unfit))
    assert preferences_of(owner) == at_the_limits


@pytest.mark.parametrize("name", ["", " ", "x" * 101, "a\0"])
def test_a_token_needs_a_name_that_fits(owner, name):
    issue_token(owner, "x" * 100)
    with pytest.raises(Refused):
        issue_token(owner, name)
    assert owner.api_tokens.count() == 1


@pytest.mark.parametrize(("effect", "scope"), [("deny", "domain"), ("block", "country")])
def test_a_rule_of_an_unknown_effect_or_scope_is_refused(owner, effect, scope):
    with pytest.raises(Refused):
        add_rule(owner, effect, scope, "example.com")
    assert not owner.rules.exists()


def test_only_an_automatic_move_can_be_dismissed(owner):
    automatic = Action.objects.create(owner=owner, kind=ActionKind.REJUDGE)
    own = correcting.move(owner, [deliver(owner, make_mail()).pk], Place.ARCHIVE, Door.WEB)
    with pytest.raises(Refused):
        listing.dismiss(own)
    assert list(listing.automatic_moves(owner)) == [automatic]


def test_anothers_folder_is_not_exported_even_by_name(owner, outsider):
    folder = create_folder(owner, "Private")
    assert export(owner, folder=folder).file_name == "Private.mbox"
    with pytest.raises(Refused):
        export(outsider, folder=folder)


def test_an_unknown_list_is_not_exported(owner):
    with pytest.raises(Refused):
        export(owner, "junk")


def test_a_move_is_taken_back_if_marking_as_read_fails(owner, monkeypatch):
    message = deliver(owner, make_mail())
    monkeypatch.setattr(correcting, "mark_read", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        amend_message(owner, message.pk, Door.API, target=Place.ARCHIVE, is_read=True)
    assert owner.messages.get().place == Place.UNSURE
