from tests.api.client import blamed
from tests.support.mail import deliver, make_mail


def test_each_conversation_is_listed_once_by_its_newest_message(api, owner):
    deliver(owner, make_mail("Plan", Message_ID="<a@x.example>"))
    alone = deliver(owner, make_mail("Other", Message_ID="<z@x.example>"))
    deliver(owner, make_mail("Re: Plan", Message_ID="<b@x.example>", In_Reply_To="<a@x.example>"))
    answer = make_mail("Re: Plan", Message_ID="<c@x.example>", In_Reply_To="<b@x.example>")
    sent = api.send("POST", "messages/?place=sent", answer).json()
    rows, url = [], "conversations/?limit=1"
    while url:
        page = api.get(url)
        rows, url = rows + page["results"], page["next"]
    assert [(row["latest"]["id"], row["message_count"]) for row in rows] == [(sent["id"], 3), (alone.pk, 1)]
    assert [row["unread_count"] for row in api.get("conversations/?place=sent")["results"]] == [2]


def test_sent_mail_is_stored_as_sent_and_a_bulk_label_says_that_it_skipped_it(api, message):
    assert blamed(api.send("POST", "messages/?place=spam", make_mail())) == ["place"]
    sent = api.send("POST", "messages/?place=sent", make_mail()).json()
    assert (sent["place"], sent["is_sent"]) == ("sent", True)
    asked = {"operation": "label", "label": "spam", "ids": [message.pk, sent["id"], 9999]}
    reply = api.send("POST", "messages/bulk/", asked).json()
    assert (reply["message_count"], reply["skipped_ids"]) == (1, [sent["id"], 9999])
