"""Making and deleting a user's rules, by themselves or as part of an action that Undo takes back."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from mailfilter.deciding.rules import LONGEST_VALUE
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Action, ActionKind, Folder, Message, Rule, RuleEffect, RuleScope
from mailfilter.models.actions import Reason
from mailfilter.models.rules import KINDS_OF_EFFECT
from mailfilter.senders.domains import is_free_mail, site_of, spelled

from ..classifier.learning import request_rejudging
from ..core.errors import Refused
from ..core.locks import lock_mail
from .categorising import request_categories

MAX_RULES = 10_000
MAX_SUBJECT_RULES = 200
"""Each is tried on every message."""
_HOST = r"[\w-]+(?:\.[\w-]+)*"
_FORMS: dict[str, re.Pattern[str]] = {
    RuleScope.ADDRESS: re.compile(rf"[^\s@<>,;*]+@{_HOST}"),
    RuleScope.DOMAIN: re.compile(_HOST),
    RuleScope.LIST: re.compile(r"[^\s<>,;]+"),
}


@transaction.atomic
def add_rule(owner: User, effect: str, scope: str, value: str, folder: Folder | None = None) -> Rule:
    """It replaces the sender's rule of the same kind: allow or block, file or keep, or a category."""
    scope, value = checked_sender(effect, scope, value)
    request_rejudging(owner.pk, Reason.RULES)
    check_folder(owner, effect, folder)
    rule, _is_new = rules_of_kind(owner, effect).update_or_create(
        owner=owner, scope=scope, value=value, defaults={"effect": effect, "folder": folder}
    )
    if owner.rules.count() > MAX_RULES:
        raise Refused(_("The limit is %(limit)s rules.") % {"limit": f"{MAX_RULES:,}"})
    if scope == RuleScope.SUBJECT and owner.rules.filter(scope=scope).count() > MAX_SUBJECT_RULES:
        raise Refused(_("The limit is %(limit)s rules for subjects.") % {"limit": MAX_SUBJECT_RULES})
    _follow_in_categories(owner.pk, rule)
    # Tells waiting clients. Afterwards, as the caller may yet lock a classifier.
    transaction.on_commit(lambda: lock_mail(owner.pk), robust=True)
    return rule


def _follow_in_categories(owner_id: int, rule: Rule) -> None:
    if rule.is_category:
        lock_mail(owner_id)
        of_sender = Q(sender_key__endswith=rule.value) | Q(list_key=rule.value)
        request_categories(owner_id, Q() if rule.scope == RuleScope.SUBJECT else of_sender)


def rules_of_kind(owner: User, effect: str) -> QuerySet[Rule]:
    return owner.rules.filter(effect__in=next((kind for kind in KINDS_OF_EFFECT if effect in kind), ()))


def check_folder(owner: User, effect: str, folder: Folder | None) -> None:
    if effect != RuleEffect.FILE:
        if folder:
            raise Refused(_("Only a rule that files takes a folder."))
    elif not folder or not owner.folders.filter(pk=folder.pk).exists():
        raise Refused(_("Choose one of your folders to file in."))


def checked_sender(effect: str, scope: str, value: str) -> tuple[str, str]:
    """The scope and value to store. One free-mail address, given as a domain, does not stand for the rest."""
    if effect not in RuleEffect.values or scope not in RuleScope.values:
        raise Refused(_("A rule allows, blocks, files or keeps mail from an address, a list or a domain."))
    if scope == RuleScope.DOMAIN and (address := address_in(value)) and is_free_mail(site_of(address)):
        return RuleScope.ADDRESS.value, address
    return scope, checked_value(scope, value)


def address_in(value: str) -> str:
    """Empty unless the value is one address."""
    with suppress(Refused):
        return checked_value(RuleScope.ADDRESS, value.strip().rstrip("."))
    return ""


def checked_value(scope: str, value: str) -> str:
    """As a rule stores it. It may be pasted as `Name <value>` or `@domain`."""
    if scope == RuleScope.SUBJECT:
        words = " ".join(fold(value).split())
        if not 0 < len(words) <= LONGEST_VALUE or not words.isprintable():
            raise Refused(
                _("Give words of a subject, in up to %(limit)s characters.") % {"limit": LONGEST_VALUE}
            )
        return words
    value = unicodedata.normalize("NFKC", value).strip().rpartition("<")[2].removesuffix(">")
    value = value.removeprefix("mailto:").strip()
    if scope == RuleScope.DOMAIN:
        value = value.rpartition("@")[2].lstrip("*.").rstrip(".")
    value = spelled(value)
    if len(value) > LONGEST_VALUE or not value.isprintable() or not _FORMS[scope].fullmatch(value):
        raise Refused(_not_of_form(scope))
    return value


@transaction.atomic
def delete_rule(rule: Rule) -> None:
    if rule.owner_id is None:
        raise Refused(_("Only staff may do this."))
    request_rejudging(rule.owner_id, Reason.RULES)
    Message.objects.filter(rule=rule).update(rule=None, change=lock_mail(rule.owner_id))
    _follow_in_categories(rule.owner_id, rule)
    rule.delete()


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


@transaction.atomic
def make_rule(owner: User, effect: str, scope: str, value: str, folder: Folder | None, door: str) -> Rule:
    """`add_rule`, as an action of its own."""
    scope, value = checked_sender(effect, scope, value)
    before = _terms(rules_of_kind(owner, effect).filter(scope=scope, value=value).first())
    rule = add_rule(owner, effect, scope, value, folder)
    _record(rule, before, _terms(rule), door)
    return rule


@transaction.atomic
def drop_rule(rule: Rule, door: str) -> None:
    """`delete_rule`, as an action of its own."""
    delete_rule(rule)
    _record(rule, _terms(rule), None, door)


def _record(rule: Rule, before: dict[str, Any] | None, after: dict[str, Any] | None, door: str) -> None:
    if before != after and rule.owner_id:
        change = {"scope": rule.scope, "value": rule.value, "before": before, "after": after}
        Action.objects.create(
            owner_id=rule.owner_id,
            kind=ActionKind.RULE,
            sender=change,
            folder=rule.folder,
            category=rule.effect if rule.is_category else "",
            door=door,
        )


def changes_rule(action: Action) -> bool:
    return action.sender is not None and action.sender.get("before") != action.sender.get("after")


def take_back_rule(action: Action) -> None:
    """One that has been changed again since stays. Call it before locking the mail: it locks classifiers."""
    change, owner = action.sender or {}, action.owner
    if not changes_rule(action) or not Action.objects.filter(pk=action.pk, undone_at=None).exists():
        return
    before, after, scope, value = (change[part] for part in ("before", "after", "scope", "value"))
    rule = rules_of_kind(owner, (after or before)["effect"]).filter(scope=scope, value=value).first()
    if _terms(rule) == after:
        folder = owner.folders.filter(pk=before["folder_id"]).first() if before else None
        if before and (folder or not before["folder_id"]):
            add_rule(owner, before["effect"], scope, value, folder)
        elif rule:
            delete_rule(rule)


def _terms(rule: Rule | None) -> dict[str, Any] | None:
    return {"effect": rule.effect, "folder_id": rule.folder_id} if rule else None


def _not_of_form(scope: str) -> str:
    if scope == RuleScope.ADDRESS:
        return _("Give one address, such as name@example.com.")
    if scope == RuleScope.DOMAIN:
        return _("Give one domain, such as example.com.")
    return _("Give one list’s ID as its List-Id header has it, such as news.example.com.")
