"""After the model or a rule has changed, recent mail that the user has not touched is judged again."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Q, QuerySet

from mailfilter.bayes import every_token
from mailfilter.models import (
    Action,
    ActionKind,
    Classifier,
    Door,
    Feedback,
    FeedbackKind,
    Message,
    Profile,
    Step,
)
from mailfilter.senders import assess

from ..classifier.judging import Judge
from ..classifier.reading import stored_facts, stored_tokens
from ..classifier.senders import load_known
from ..core import jobs
from ..core.locks import lock_mail
from ..core.turns import REJUDGING_NAME
from .correcting import perform
from .routing import Route, Router
from .standing import Standing

RECENT = 300
"""How many of the newest untouched messages are looked at."""


def rejudge(owner_id: int) -> list[Action]:
    """Returns an action for each place that mail was moved to, which the inbox shows with Undo."""
    classifiers = list(Classifier.objects.filter(owner_id=owner_id).order_by("pk"))
    if not any(classifier.needs_rejudging for classifier in classifiers) or _is_undoing(owner_id):
        return []
    learned = [_learned_since_followed(classifier) for classifier in classifiers]
    doubted = list(Action.objects.filter(owner_id=owner_id, is_in_doubt=True).values_list("pk", flat=True))
    unread = _unplaced(owner_id).filter(is_read=False).order_by("-received_at", "-pk")[:RECENT]
    in_doubt = _unplaced(owner_id).filter(steps__action__among=doubted) if doubted else []
    routes = routes_for(owner_id, list({*unread, *in_doubt}))
    with transaction.atomic():
        causes = {action_id for found in learned for action_id in found.values()}
        moves = _follow(owner_id, routes, doubted, causes) if routes else []
        Action.objects.filter(pk__among=doubted).update(is_in_doubt=False)
    # Last, so that a failure leaves the request standing, and so does a change made meanwhile.
    for classifier, found in zip(classifiers, learned, strict=True):
        row = Classifier.objects.filter(pk=classifier.pk)
        if found:
            row.update(followed_through=max(found))
        unchanged = row.filter(version=classifier.version, rejudging_requests=classifier.rejudging_requests)
        unchanged.update(needs_rejudging=False)
    return moves


def _outdated() -> QuerySet[Profile]:
    owners = Classifier.objects.filter(needs_rejudging=True).values("owner_id")
    return Profile.objects.filter(pk__in=owners).exclude(
        pk__in=_pending_undos().values("classifier__owner_id")
    )


def _rejudging(owner_id: int) -> jobs.Steps:
    rejudge(owner_id)
    yield


REJUDGING = jobs.Job(REJUDGING_NAME, _outdated, _rejudging, owner_field="user_id", queue="learning")


def _pending_undos() -> QuerySet[Feedback]:
    """Until they are learned, the model would move again the mail that was just put back."""
    return Feedback.objects.filter(learned_at=None, kind=FeedbackKind.UNDO)


def _is_undoing(owner_id: int) -> bool:
    return _pending_undos().filter(classifier__owner_id=owner_id).exists()


def _learned_since_followed(classifier: Classifier) -> dict[int, int]:
    """The action behind each feedback's id."""
    learned = classifier.feedback.filter(pk__gt=classifier.followed_through, learned_at__isnull=False)
    return dict(learned.filter(step__is_undone=False).values_list("pk", "step__action_id"))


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


def _unplaced(owner_id: int) -> QuerySet[Message]:
    return Message.objects.filter(owner_id=owner_id, is_placed=False, label="")


def _follow(owner_id: int, routes: dict[int, Route], doubted: list[int], causes: set[int]) -> list[Action]:
    change = lock_mail(owner_id)
    # Read again under the lock: the user may have opened one since.
    in_doubt = Q(pk__in=Step.objects.filter(action__among=doubted).values("message_id"))
    messages = list(_unplaced(owner_id).filter(Q(is_read=False) | in_doubt, pk__among=routes))
    moving = defaultdict(list)
    for message in messages:
        route = routes[message.pk]
        shown = route.verdict, route.rule.pk if route.rule else None, route.suggested_folder_id, route.checks
        if shown != (message.verdict, message.rule_id, message.suggested_folder_id, message.checks):
            message.verdict, message.rule_id, message.suggested_folder_id, message.checks = shown
            message.change = change
            message.save(update_fields=["verdict", "rule", "suggested_folder", "checks", "change"])
        message.log_odds = route.log_odds
        if (route.place, route.folder_id) != (message.place, message.folder_id):
            moving[route.place, route.folder_id].append(message.pk)
    Message.objects.bulk_update(messages, ["log_odds"])
    moves = [action for target, ids in moving.items() if (action := _move(owner_id, ids, *target))]
    for move in moves:
        move.causes.set(Action.objects.filter(pk__among=causes))
    return moves


def _move(owner_id: int, ids: list[int], place: str, folder_id: int | None) -> Action | None:
    action = Action(
        owner_id=owner_id, kind=ActionKind.REJUDGE, place=place, folder_id=folder_id, door=Door.WORKER
    )
    return perform(action, ids, lambda message: Standing.of(message).at(place, folder_id, is_placed=False))
