"""How stored mail follows the model: its verdict is renewed, and it may move if it is untouched."""

from collections.abc import Mapping

from django.db.models import Q

from mailfilter.deciding import Decision
from mailfilter.models import Message, Place

UNTOUCHED = Q(is_placed=False, label="") & (Q(is_read=False) | Q(came_read=True))
"""Mail that the user has not opened, labelled or placed here."""

Target = tuple[str, int | None]
"""A place, and any folder's id."""


def store_verdicts(decisions: Mapping[int, Decision], change: int) -> list[Message]:
    """Returns the messages as they are now, under the lock: the user may have opened one since."""
    messages = list(Message.objects.filter(pk__among=decisions, is_sent=False))
    rescored = []
    for message in messages:
        decision = decisions[message.pk]
        shown = (
            decision.verdict,
            decision.rule.pk if decision.rule else None,
            decision.suggested_folder_id,
            decision.checks,
        )
        if shown != (message.verdict, message.rule_id, message.suggested_folder_id, message.checks):
            message.verdict, message.rule_id, message.suggested_folder_id, message.checks = shown
            message.log_odds, message.change = decision.log_odds, change
            message.save(
                update_fields=["verdict", "log_odds", "rule", "suggested_folder", "checks", "change"]
            )
        elif message.log_odds != decision.log_odds:
            message.log_odds = decision.log_odds
            rescored.append(message)
    Message.objects.bulk_update(rescored, ["log_odds"])
    return messages


def target_of(message: Message, decision: Decision, *, is_in_doubt: bool = False) -> Target | None:
    """None if it stays. Opened mail moves only while an earlier move of it `is_in_doubt`."""
    if message.is_placed or message.label:
        return None
    target = decision.place, decision.folder_id
    if message.came_read:
        # Mail that was read stays in the Inbox. That goes for the Inbox of a mail server too,
        # which also holds what is in Unsure here.
        if message.place not in (Place.UNSURE, Place.SPAM):
            return None
        if decision.place == Place.SPAM and message.remote_copies.exists():
            return None
        target = (Place.INBOX, None) if decision.folder_id else target
    elif message.is_read and not is_in_doubt:
        return None
    return None if target == (message.place, message.folder_id) else target
