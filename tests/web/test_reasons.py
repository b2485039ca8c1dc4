from django.urls import reverse

from mailfilter.models import Door
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, rules
from mailfilter.triage.mailbox.folders import create_folder
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


def opened(client, message, **query):
    return client.get(reverse("message", args=[message.pk]), query)


def test_a_rule_is_named_with_what_the_model_would_say_and_remembered(signed_in, owner):
    train(owner)
    rule = rules.add_rule(owner, "block", "domain", "office.example")
    message = deliver(owner, ham_mail())
    page = opened(signed_in, message).text
    assert "Your rule blocks office.example" in page
    assert "the filter would say “Not spam”" in page
    assert "When it arrived" not in page
    rules.delete_rule(rule)
    page = opened(signed_in, message).text
    assert "a rule that blocked office.example decided" in page
    assert "the verdict was “Spam”" in page
    assert "It stays in Spam" in page


def test_an_allow_rule_passed_over_for_dmarc_says_so(signed_in, owner):
    rules.add_rule(owner, "allow", "domain", "example.com")
    raw = make_mail(Authentication_Results="mx.example.org; dmarc=fail header.from=example.com")
    assert "allows example.com was passed over" in opened(signed_in, deliver(owner, raw)).text


def test_a_label_that_the_verdict_does_not_follow_is_explained(signed_in, owner):
    train(owner)
    rules.add_rule(owner, "allow", "domain", "lottery.example")
    message = deliver(owner, spam_mail())
    assert "still disagree" not in opened(signed_in, message).text
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    assert "A rule overrides whatever the filter learns" in opened(signed_in, message).text


def test_a_label_outweighed_by_others_names_the_clues_against_it(signed_in, owner):
    train(owner)
    twins = [
        deliver(owner, make_mail("Amulets", "zirconium", Date=f"{day} May 2026 10:00 Z"))
        for day in range(1, 6)
    ]
    correcting.label(owner, [twins[0].pk], "ham", Door.WEB)
    correcting.label(owner, [twin.pk for twin in twins[1:]], "spam", Door.WEB)
    learn_all(owner.pk)
    page = opened(signed_in, twins[0])
    contributions = {
        one.token: one.contribution for one in page.context["explained"].explanation.contributions
    }
    assert "These clues pull the other way" in page.text
    assert all(contributions[token] > 0 for token, _ in page.context["contrary"])


def test_a_folder_is_suggested_explained_and_accepted(signed_in, owner):
    train(owner)
    work, family = create_folder(owner, "Work"), create_folder(owner, "家族")
    for number in range(3):
        correcting.move(owner, [deliver(owner, ham_mail(number)).pk], work, Door.WEB)
        picnic = make_mail(f"Picnic {number}", "grandma sandwiches park")
        correcting.move(owner, [deliver(owner, picnic).pk], family, Door.WEB)
    learn_all(owner.pk)
    message = deliver(owner, ham_mail(4))
    page = opened(signed_in, message, about="folder", word="会議")
    assert "mail for <strong>Work</strong>" in page.text
    assert "the runner-up, 家族" in page.text
    assert 'class="tint best' in page.text
    assert {one.name: one.count > 0 for one in page.context["word"].counts} == {"Work": True, "家族": False}
    signed_in.post(reverse("accept-folder", args=[message.pk, work.pk]))
    message.refresh_from_db()
    assert message.folder == work
    assert 'id="suggestion"' not in opened(signed_in, message).text
