"""After the model or a rule has changed, recent mail that the user has not touched is judged again."""

from collections import defaultdict
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet

from mailfilter.models import Action, ActionKind, Classifier, ClassifierKind, Door, Message

from ..classifier.judging import Judge
from ..classifier.reading import stored_tokens
from ..core.locks import lock_mail
from .correcting import perform
from .routing import Route, Router
from .standing import Standing

RECENT = 300
"""How many of the newest untouched messages are looked at."""


def rejudge(owner_id: int) -> list[Action]:
    """Returns an action for each place that mail was moved to, which the inbox shows with Undo."""
    # Cleared first, so that a change made meanwhile asks for another round. One row at a time, as a
    # statement could lock the two in the opposite order to `lock_and_learn`.
    outdated = Classifier.objects.filter(owner_id=owner_id, needs_rejudging=True)
    if not sum(outdated.filter(kind=kind).update(needs_rejudging=False) for kind in ClassifierKind):
        return []
    messages = list(_untouched(owner_id).order_by("-received_at", "-pk")[:RECENT])
    tokens = stored_tokens([message.pk for message in messages])
    if not tokens:
        return []
    judge = Judge.load(owner_id, list(set(chain.from_iterable(tokens.values()))))
    router = Router(owner_id, [message.origin for message in messages], tokens.values())
    routes = {
        message.pk: router.route(judge.judge(tokens[message.pk]), message.origin, tokens[message.pk])
        for message in messages
        if message.pk in tokens
    }
    return _follow(owner_id, routes)


def _untouched(owner_id: int) -> QuerySet[Message]:
    return Message.objects.filter(owner_id=owner_id, is_read=False, is_placed=False, label="")


@transaction.atomic
def _follow(owner_id: int, routes: dict[int, Route]) -> list[Action]:
    change = lock_mail(owner_id)
    # Read again under the lock: the user may have opened one since.
    messages = list(_untouched(owner_id).filter(pk__among=routes))
    moving = defaultdict(list)
    for message in messages:
        route = routes[message.pk]
        shown = route.verdict, route.rule.pk if route.rule else None, route.suggested_folder_id
        if shown != (message.verdict, message.rule_id, message.suggested_folder_id):
            message.verdict, message.rule_id, message.suggested_folder_id = shown
            message.change = change
            message.save(update_fields=["verdict", "rule", "suggested_folder", "change"])
        message.log_odds = route.log_odds
        if (route.place, route.folder_id) != (message.place, message.folder_id):
            moving[route.place, route.folder_id].append(message.pk)
    Message.objects.bulk_update(messages, ["log_odds"])
    return [action for target, ids in moving.items() if (action := _move(owner_id, ids, *target))]


def _move(owner_id: int, ids: list[int], place: str, folder_id: int | None) -> Action | None:
    action = Action(
        owner_id=owner_id, kind=ActionKind.REJUDGE, place=place, folder_id=folder_id, door=Door.WORKER
    )
    return perform(action, ids, lambda message: Standing.of(message).at(place, folder_id, is_placed=False))
