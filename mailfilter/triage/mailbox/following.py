"""How stored mail follows the model: its verdict is renewed, and it may move if it is untouched."""

from collections.abc import Mapping

from django.db.models import Q

from mailfilter.bayes import every_token
from mailfilter.models import Message, Place
from mailfilter.senders import assess

from ..classifier.judging import Judge
from ..classifier.reading import stored_facts, stored_tokens
from ..classifier.senders import load_known
from .routing import Route, Router

UNTOUCHED = Q(is_placed=False, label="") & (Q(is_read=False) | Q(came_read=True))
"""Mail that the user has not opened, labelled or placed here."""

Target = tuple[str, int | None]
"""A place, and any folder's id."""


def routes_for(owner_id: int, messages: list[Message]) -> dict[int, Route]:
    tokens = stored_tokens([message.pk for message in messages])
    if not tokens:
        return {}
    judge = Judge.load(owner_id, every_token(*tokens.values()))
    router = Router(owner_id, [message.origin for message in messages], tokens.values())
    facts = stored_facts(tokens)
    known = load_known(owner_id, facts.values())
    judged = {pk: judge.assessed(tokens[pk], assess(facts[pk], known)) for pk in facts}
    return {
        message.pk: router.route(
            judged[message.pk], message.origin, tokens[message.pk], filed_in=message.filed_in
        )
        for message in messages
        if message.pk in judged
    }


def store_verdicts(routes: Mapping[int, Route], change: int) -> list[Message]:
    """Returns the messages as they are now, under the lock: the user may have opened one since."""
    messages = list(Message.objects.filter(pk__among=routes, is_sent=False))
    rescored = []
    for message in messages:
        route = routes[message.pk]
        shown = route.verdict, route.rule.pk if route.rule else None, route.suggested_folder_id, route.checks
        if shown != (message.verdict, message.rule_id, message.suggested_folder_id, message.checks):
            message.verdict, message.rule_id, message.suggested_folder_id, message.checks = shown
            message.log_odds, message.change = route.log_odds, change
            message.save(
                update_fields=["verdict", "log_odds", "rule", "suggested_folder", "checks", "change"]
            )
        elif message.log_odds != route.log_odds:
            message.log_odds = route.log_odds
            rescored.append(message)
    Message.objects.bulk_update(rescored, ["log_odds"])
    return messages


def target_of(message: Message, route: Route, *, is_in_doubt: bool = False) -> Target | None:
    """None if it stays. Opened mail moves only while an earlier move of it `is_in_doubt`."""
    if message.is_placed or message.label:
        return None
    target = route.place, route.folder_id
    if message.came_read:
        # Mail that was read stays in the Inbox. That goes for the Inbox of a mail server too,
        # which also holds what is in Unsure here.
        if message.place not in (Place.UNSURE, Place.SPAM):
            return None
        if route.place == Place.SPAM and message.remote_copies.exists():
            return None
        target = (Place.INBOX, None) if route.folder_id else target
    elif message.is_read and not is_in_doubt:
        return None
    return None if target == (message.place, message.folder_id) else target
