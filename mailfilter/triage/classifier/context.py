"""Loads what `decide` needs to know of a user, in a few queries for any number of messages."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache, partial
from typing import cast

from django.db.models import F

from mailfilter.bayes import FilingMultinomial, SpamModel, every_token
from mailfilter.bayes.categories import CategoryModel
from mailfilter.deciding import Context, Filing, Mail, Rules
from mailfilter.deciding.categories import category_model
from mailfilter.deciding.rules import keys_of
from mailfilter.models import ClassifierKind, Feedback, FeedbackKind, Folder, Message, Rule
from mailfilter.models.messages import sender_key
from mailfilter.senders import Known

from ..core.plain_sql import fetch, fetch_among
from .counts import SpamState, classifier_of, load_model, spam_state
from .senders import load_known

SENDERS_FROM = 1000
"""How many of a folder's newest messages say who writes to it."""

_RULE_IDS = f"SELECT id FROM {Rule._meta.db_table} WHERE (owner_id = %s OR owner_id IS NULL)"
_SUBJECT_RULE_IDS = f"SELECT id FROM {Rule._meta.db_table} WHERE owner_id = %s AND scope = 'subject'"
_SENDERS = (
    f"SELECT from_address FROM {Message._meta.db_table} "
    # The first condition on the label is the index's own, without which SQLite would not use it.
    "WHERE owner_id = %s AND folder_label > '' AND folder_label = %s "
    "ORDER BY received_at DESC, id DESC LIMIT %s"
)


def load_context(
    owner_id: int,
    mails: Sequence[Mail],
    *,
    with_folders: bool = True,
    learning: tuple[SpamModel, Known] | None = None,
) -> Context:
    """`learning` are a model and senders that are being taught, which the context then follows."""
    state = spam_state(owner_id)
    with_folders = with_folders and state.has_folders
    reads_counts = not learning or state.shared or with_folders or state.has_category_lessons
    tokens = every_token(*(mail.tokens for mail in mails)) if reads_counts else []
    own, known = learning or (state.own_model(tokens), load_known(owner_id, [mail.facts for mail in mails]))
    return Context(
        own.advised_by(*state.advisers(tokens)),
        known,
        state.spam_threshold,
        _load_rules(owner_id, state, mails),
        load_filing(owner_id, tokens) if with_folders else None,
        _load_categories(owner_id, tokens)
        if state.has_category_lessons
        else category_model(None, own.ignored),
    )


def load_whole_context(owner_id: int) -> Context:
    """For any message, but without folders or categories."""
    while True:
        state = spam_state(owner_id)
        model = state.own_model(None).advised_by(*state.advisers(None))
        # If learning came in between, the rows would not belong to the sums.
        if spam_state(owner_id) == state:
            return Context(
                model, load_known(owner_id), state.spam_threshold, _load_rules(owner_id, state, None)
            )


def load_filing(owner_id: int, tokens: Collection[str]) -> Filing | None:
    """None until mail has been filed."""
    classifier = classifier_of(owner_id, ClassifierKind.FOLDER)
    if not classifier.examples:
        return None
    return Filing(
        cast(FilingMultinomial, load_model(classifier, tokens)),
        {folder.label: folder for folder in Folder.objects.filter(owner_id=owner_id)},
        cache(partial(_senders_in, owner_id)),
        classifier.owner.profile.files_when_sure,
    )


def _load_categories(owner_id: int, tokens: Collection[str]) -> CategoryModel:
    return cast(CategoryModel, load_model(classifier_of(owner_id, ClassifierKind.CATEGORY), tokens))


def _senders_in(owner_id: int, label: str) -> Counter[str]:
    """Of the mail that the user filed, never of what the filter did."""
    return Counter(address for (address,) in fetch(_SENDERS, owner_id, label, SENDERS_FROM))


def _load_rules(owner_id: int, state: SpamState, mails: Sequence[Mail] | None) -> Rules:
    if not state.has_rules:
        return Rules()
    if mails is None:
        found = fetch(_RULE_IDS, owner_id)
    else:
        values = {value for mail in mails for _scope, value in keys_of(mail)}
        found = fetch_among(_RULE_IDS, owner_id, column="value", values=values)
        found += fetch(_SUBJECT_RULE_IDS, owner_id)
    rules = (
        list(Rule.objects.filter(pk__among=[pk for (pk,) in found]).select_related("folder")) if found else []
    )
    since = min((rule.created_at for rule in rules if rule.is_site), default=None)
    return Rules(rules, _latest_labels(owner_id, mails, since) if since else {})


def _latest_labels(
    owner_id: int, mails: Sequence[Mail] | None, since: datetime
) -> dict[str, tuple[str, datetime]]:
    """For each address, the last label that the user gave its mail and has not taken back."""
    messages = Message.objects.filter(owner_id=owner_id).exclude(sender_key="")
    if mails is not None:
        messages = messages.filter(sender_key__among={sender_key(mail.address) for mail in mails})
    standing = Feedback.objects.filter(
        message__in=messages.exclude(label=""),
        classifier__kind=ClassifierKind.SPAM,
        label=F("message__label"),
        is_undone=False,
        created_at__gte=since,
    ).exclude(kind=FeedbackKind.UNDO)
    rows = standing.order_by("pk").values_list("message__from_address", "label", "created_at")
    return {address.lower(): (label, given_at) for address, label, given_at in rows}
