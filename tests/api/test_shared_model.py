import pytest

from tests.support import sharing


def test_a_user_can_opt_out_and_the_setting_is_never_null(api):
    assert api.get("settings/")["shares_learning"] is True
    assert api.send("PATCH", "settings/", {"shares_learning": False}).json()["shares_learning"] is False
    assert api.send("PATCH", "settings/", {"shares_learning": None}).status_code == 400
    assert api.send("PATCH", "settings/", {"spam_threshold": 3}).json()["shares_learning"] is False


def test_the_model_and_each_contribution_show_colleagues(api, message):
    assert not api.get("model/")["has_colleagues"]
    sharing.colleagues()
    assert api.get("model/")["has_colleagues"] and api.get("model/")["is_ready"]
    explanation = api.get(f"messages/{message.pk}/explanation/")
    assert sum(one["shared"] for one in explanation["contributions"]) == pytest.approx(
        explanation["log_odds"]
    )
