from tests.support.mail import train


def test_only_the_settings_that_are_named_change(api):
    api.send("PATCH", "settings/", {"files_when_sure": True, "spam_threshold": 7})
    expected = api.get("settings/") | {"files_when_sure": True, "spam_threshold": 7, "keep_spam_days": None}
    assert api.send("PATCH", "settings/", {"keep_spam_days": None}).json() == expected
    assert api.send("PATCH", "settings/", {"spam_threshold": 99}).status_code == 400


def test_a_preview_counts_labelled_mail_and_changes_nothing(api, owner):
    train(owner)
    before, effect = api.get("settings/"), api.get("settings/preview/?spam_threshold=19")
    assert (effect["spam_threshold"], effect["spam"], effect["ham"]) == (19, 6, 6)
    assert api.get("settings/") == before
