"""Staff make and delete the allow and block rules of the whole site."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import (
    Classifier,
    ClassifierKind,
    Message,
    Rule,
    RuleEffect,
    RuleScope,
    StaffAction,
    StaffActionKind,
)
from mailfilter.models.actions import Reason
from mailfilter.models.rules import VERDICT_EFFECTS

from ..core.errors import Refused
from ..core.locks import lock_mail
from ..mailbox.rules import MAX_RULES, checked_sender
from .staffing import require_staff


@transaction.atomic
def add_site_rule(staff: User, effect: str, scope: str, value: str) -> Rule:
    """A rule for the same sender is replaced."""
    require_staff(staff)
    if effect not in VERDICT_EFFECTS:
        raise Refused(_("A rule of the site can only allow or block."))
    if scope == RuleScope.SUBJECT:
        raise Refused(_("A rule of the site names a sender, and not a subject."))
    scope, value = checked_sender(effect, scope, value)
    _request_rejudging(value)
    rule, _is_new = Rule.objects.get_or_create(
        owner=None, scope=scope, value=value, defaults={"effect": effect}
    )
    if rule.effect != effect:
        # Only labels given after a rule overrule it, and this is a new one.
        rule.effect, rule.created_at = effect, timezone.now()
        rule.save(update_fields=["effect", "created_at"])
    if Rule.objects.filter(owner=None).count() > MAX_RULES:
        raise Refused(_("The limit is %(limit)s rules.") % {"limit": f"{MAX_RULES:,}"})
    is_allowed = effect == RuleEffect.ALLOW
    _log(staff, StaffActionKind.ALLOW_SENDER if is_allowed else StaffActionKind.BLOCK_SENDER, rule)
    return rule


@transaction.atomic
def delete_site_rule(staff: User, rule: Rule) -> None:
    require_staff(staff)
    if not rule.is_site:
        raise Refused(_("This rule is a user’s own."))
    _request_rejudging(rule.value)
    decided = Message.objects.filter(rule=rule)
    for owner_id in list(decided.order_by("owner_id").values_list("owner_id", flat=True).distinct()):
        decided.filter(owner_id=owner_id).update(rule=None, change=lock_mail(owner_id))
    _log(staff, StaffActionKind.DELETE_RULE, rule)
    rule.delete()


def _log(staff: User, kind: str, rule: Rule) -> None:
    StaffAction.objects.create(
        kind=kind, staff_name=staff.username, rule_scope=rule.scope, rule_value=rule.value
    )


def _request_rejudging(value: str) -> None:
    """Locks the classifiers of those whose unread mail may match. The sweep finds them, with no call each."""
    untouched = Message.objects.filter(is_read=False, is_placed=False)
    # An international name has two spellings, which the database cannot compare.
    if value.isascii() and "xn--" not in value:
        untouched = untouched.filter(Q(from_address__icontains=value) | Q(list_id__icontains=value))
    concerned = Classifier.objects.filter(kind=ClassifierKind.SPAM, owner__in=untouched.values("owner"))
    ids = list(concerned.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
    Classifier.objects.filter(pk__among=ids).update(
        needs_rejudging=True,
        rejudging_reason=Reason.SITE_RULES,
        rejudging_requests=F("rejudging_requests") + 1,
    )
