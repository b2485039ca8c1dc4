"""A rule that is made as part of an action, so that Undo takes it back with the mail."""

from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from mailfilter.models import Action, Folder, Rule, RuleEffect

from ..core.errors import Refused
from .rules import add_rule, checked_sender, delete_rule, rules_of_kind


def add_rule_for_undo(
    owner: User, effect: str, scope: str, value: str, folder: Folder | None
) -> dict[str, Any]:
    """Returns the action's `sender`."""
    scope, value = checked_sender(effect, scope, value)
    sender = {"scope": scope, "value": value}
    if effect == RuleEffect.FILE and owner.rules.filter(**sender, effect=RuleEffect.BLOCK).exists():
        raise Refused(_("This sender is blocked. Delete that rule first."))
    before = _terms(rules_of_kind(owner, effect).filter(**sender).first())
    after = _terms(add_rule(owner, effect, scope, value, folder))
    return {**sender, "before": before, "after": after}


def changes_rule(action: Action) -> bool:
    return action.sender is not None and action.sender.get("before") != action.sender.get("after")


def take_back_rule(action: Action) -> None:
    """One that has been changed again since stays. Call it before locking the mail: it locks classifiers."""
    change, owner = action.sender or {}, action.owner
    if not changes_rule(action) or not Action.objects.filter(pk=action.pk, undone_at=None).exists():
        return
    if rule := owner.rules.filter(scope=change["scope"], value=change["value"], **change["after"]).first():
        before = change["before"]
        folder = owner.folders.filter(pk=before["folder_id"]).first() if before else None
        if before and (folder or not before["folder_id"]):
            add_rule(owner, before["effect"], rule.scope, rule.value, folder)
        else:
            delete_rule(rule)


def _terms(rule: Rule | None) -> dict[str, Any] | None:
    return {"effect": rule.effect, "folder_id": rule.folder_id} if rule else None
