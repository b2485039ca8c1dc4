"""The reasons for a message's verdict and folder, as the reading pane shows them."""

from typing import Any

from django.contrib.auth.models import User

from mailfilter import policy
from mailfilter.bayes import Explanation
from mailfilter.deciding import Decision, FolderChoice, place_for
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import all_spellings, locate_subject_words, locate_words, plain_spelling
from mailfilter.models import Category, ClassifierKind, Label, Message, Place, RuleScope, Verdict
from mailfilter.senders import Check, is_check
from mailfilter.triage.classifier.breakdown.grouping import Groups, group
from mailfilter.triage.classifier.breakdown.naming import ShownToken, show_token
from mailfilter.triage.classifier.breakdown.summary import summarise, summarise_folder
from mailfilter.triage.classifier.breakdown.topics import ClueKind
from mailfilter.triage.classifier.explaining import explain, explain_folder, teaching_of
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.classifier.tracing import ignored_tokens
from mailfilter.triage.mailbox.rule_questions import question_about

from .inquiry import MAX_LEFT_OUT, Inquiry
from .tinting import narrowed, plain, telling_phrases, tint
from .waterfall import Opened, chart
from .words import trace_word

# A browser lays out megabytes of text slowly, and the filter reads far less than this.
SHOWN_CHARACTERS = 30_000
SHOWN_SUBJECT_CHARACTERS = 500
CONTRARY_CLUES = 3
QUIET_BELOW = -3.0
"""In log-odds: a chance of spam under 5%."""


def is_learning(owner: User, message: Message, inquiry: Inquiry) -> bool:
    """Whether figures are about to change. An open word shows what other messages taught, too."""
    return bool(model_status(owner).pending_feedback) if inquiry.word else teaching_of(message).is_pending


def reasons(owner: User, message: Message, parsed: ParsedMessage, inquiry: Inquiry) -> dict[str, Any]:
    """The verdict is always the real one. The chart and the tints follow the words left out."""
    # Asked first, so that "learned" never stands beside figures from before the learning.
    learning, teaching = is_learning(owner, message, inquiry), teaching_of(message)
    explained, filing = explain(message), explain_folder(message)
    verdict = Verdict(explained.verdict)
    is_quiet = not inquiry.is_asked and _needs_no_reasons(message, explained)
    shown = untinted(parsed) if is_quiet else _in_full(message, parsed, inquiry, explained, filing)
    return (
        shown
        | word_panel(owner, inquiry, message)
        | {
            "is_learning": learning,
            "is_quiet": is_quiet,
            "teaching": teaching,
            "explained": explained,
            "verdict": verdict,
            "filing": filing,
            "is_folder_offered": _is_folder_offered(message, verdict, filing),
        }
    )


def _needs_no_reasons(message: Message, explained: Decision) -> bool:
    """Good mail of which the filter is sure, and which nothing calls into question."""
    is_doubted = explained.ruling.passed_over or any(one.weight > 0 for one in explained.findings)
    is_misplaced = message.label == Label.SPAM or _stays_put(message, explained.verdict)
    return (
        explained.verdict == policy.HAM
        and explained.log_odds < QUIET_BELOW
        and not (is_doubted or is_misplaced)
    )


def _in_full(
    message: Message,
    parsed: ParsedMessage,
    inquiry: Inquiry,
    explained: Decision,
    filing: FolderChoice | None,
) -> dict[str, Any]:
    supposed = explain(message, inquiry.left_out) if inquiry.left_out else explained
    rivals = None
    if inquiry.kind == ClassifierKind.FOLDER:
        rivals = explain_folder(message, inquiry.left_out) if inquiry.left_out else filing
    choice = supposed.category_choice if inquiry.kind == ClassifierKind.CATEGORY else None
    if choice:
        explanation, thresholds = choice.explanation, {}
    elif rivals:
        explanation = rivals.explanation
        thresholds = {"best": policy.FOLDER_SUGGESTION_LEAD} if rivals.folder else {}
    else:
        explanation = supposed.explanation
        thresholds = {policy.HAM: policy.HAM_THRESHOLD, policy.SPAM: supposed.spam_threshold}
    groups = group(explanation, parsed)
    real_groups = groups if explanation is explained.explanation else group(explained.explanation, parsed)
    opened = Opened(inquiry.lists_all, inquiry.query.get("clues", ""), [inquiry.word])
    return _tinted(message, parsed, inquiry, explanation, groups) | {
        "summary": summarise(explained, real_groups),
        "folder_summary": rivals and summarise_folder(rivals, groups),
        "model_verdict": Verdict(explained.model_verdict),
        "supposed": supposed,
        "supposed_verdict": Verdict(supposed.verdict),
        "left_out": [(show_token(word), inquiry.toggling(word)) for word in inquiry.left_out],
        "contrary": _contrary_clues(explained.explanation, message.label),
        "can_overrule": message.label != Label.HAM
        and any(
            one.weight > 0 and one.check not in (Check.GTUBE, Check.READING_FAULT)
            for one in explained.findings
        ),
        "stays_put": _stays_put(message, explained.verdict),
        "rule_targets": _rule_targets(message),
        "rule_folders": message.owner.folders.all(),
        "rivals": rivals,
        "categories": Category.choices,
        "categories_compared": choice and [Category(one).label for one in (choice.best, choice.runner_up)],
        "tones": ("best", "runner-up") if rivals or choice else (policy.SPAM, policy.HAM),
        "waterfall": chart(explanation, groups, thresholds, opened),
    }


def _tinted(
    message: Message, parsed: ParsedMessage, inquiry: Inquiry, explanation: Explanation, groups: Groups
) -> dict[str, Any]:
    silenced = all_spellings([*inquiry.left_out, *ignored_tokens(message.owner)])
    scored = parsed.seen_text if parsed.seen_text.strip() else ""
    subject = tint(parsed.subject, locate_subject_words, explanation, SHOWN_SUBJECT_CHARACTERS, silenced)
    text = tint(scored, locate_words, explanation, SHOWN_CHARACTERS, silenced)
    if not inquiry.tints_all:
        phrases = telling_phrases(groups, explanation.log_odds)
        subject = narrowed(subject, [one for one in phrases if one.kind is ClueKind.SUBJECT])
        text = narrowed(text, [one for one in phrases if one.kind is ClueKind.WORDING])
    return {"subject": subject, "text": text, "is_other_text": _opening(scored) != _opening(parsed.text)}


def untinted(parsed: ParsedMessage) -> dict[str, Any]:
    """In place of the reasons, for mail that is not judged or needs none."""
    return {
        "subject": plain(parsed.subject, SHOWN_SUBJECT_CHARACTERS),
        "text": plain(parsed.text, SHOWN_CHARACTERS),
    }


def word_panel(owner: User, inquiry: Inquiry, message: Message | None = None) -> dict[str, Any]:
    if not inquiry.word:
        return {"inquiry": inquiry}
    toggled = inquiry.toggling(inquiry.word)
    word = trace_word(owner, inquiry.word, inquiry.kind, inquiry.query.get("lessons"))
    terms = explain(message, inquiry.left_out).explanation.contributions if message and word.lean else ()
    return {
        "inquiry": inquiry,
        "word": word,
        "term": next((one for one in terms if one.token == word.token and one.shared), None),
        "is_left_out": plain_spelling(inquiry.word) in inquiry.left_out,
        "toggled": toggled,
        "can_toggle": len(toggled) <= MAX_LEFT_OUT,
    }


def _opening(text: str) -> list[str]:
    return text[:SHOWN_CHARACTERS].split()


def _contrary_clues(explanation: Explanation, label: str) -> list[tuple[str, ShownToken]]:
    """The strongest tokens that pull away from the user's label, each word once."""
    direction = 1 if label == Label.HAM else -1
    words: dict[str, str] = {}
    for one in explanation.contributions if label else ():
        if one.contribution * direction > 0 and not is_check(one.token) and len(words) < CONTRARY_CLUES:
            words.setdefault(plain_spelling(one.token), one.token)
    return [(token, show_token(token)) for token in words.values()]


def _stays_put(message: Message, verdict: str) -> bool:
    return not message.label and message.place in set(map(place_for, Verdict)) - {place_for(verdict)}


def _is_folder_offered(message: Message, verdict: str, filing: FolderChoice | None) -> bool:
    is_unfiled_ham = (message.label or verdict) == Label.HAM and not message.folder_label
    return bool(filing and filing.is_suggested and is_unfiled_ham and message.place != Place.TRASH)


def _rule_targets(message: Message) -> list[tuple[RuleScope, str]]:
    _local, at, domain = message.from_address.rpartition("@")
    targets = [(RuleScope.ADDRESS, message.from_address), (RuleScope.DOMAIN, domain)] if at else []
    targets.append((RuleScope.LIST, message.list_id))
    return [(scope, value) for scope, value in targets if value and not question_about(scope, value)]
