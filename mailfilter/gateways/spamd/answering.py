"""What each command does. Only TELL stores anything."""

import re
from dataclasses import replace

from django.conf import settings
from django.contrib.auth.models import User

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.mailboxes.folders import folder_label
from mailfilter.mail.stamping import stamp
from mailfilter.models import Door, Label, Outcome
from mailfilter.triage.accounts.recipients import find_recipients
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.shared.colleagues import is_on
from mailfilter.triage.core.errors import OverQuota
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.receiving import receive
from mailfilter.triage.mailbox.sources import known_digest
from mailfilter.triage.mailbox.undoing import withdraw
from mailfilter.triage.mailbox.verdict_log import Envelope, check, log_verdict
from mailfilter.triage.sync.copies import is_our_move

from .protocol import Exit, Request, SpamdError, reply
from .reports import UNREADABLE, Report

# spamc has no way to name the folder, so the recipe's script puts this line before the message.
_MOVED_TO = re.compile(rb"X-Mailfilter-Moved-To: (.*?)\r?\n")
# spamass-milter puts this field first.
_MILTER = b"X-Envelope-From:"


def answer(request: Request) -> bytes:
    if request.command == "PING":
        return b"SPAMD/1.5 0 PONG\r\n"
    if request.command == "SKIP":
        return b""
    if request.command == "TELL":
        return reply(request, _tell_all(request))
    report = _judge(request)
    return reply(request, [report.spam_line], _body(request, report))


def _body(request: Request, report: Report) -> bytes | None:
    match request.command:
        case "SYMBOLS":
            return ",".join(report.tests).encode()
        case "REPORT" | "REPORT_IFSPAM":
            return report.text().encode() if report.is_spam or request.command == "REPORT" else b""
        case "PROCESS" | "HEADERS":
            header, body = stamp(request.message, report.fields())
            return header + body if request.command == "PROCESS" else header
    return None


def _tell(owner: User, request: Request) -> list[str]:
    headers = request.headers
    sets, removes = ("local" in headers.get(name, "") for name in ("set", "remove"))
    if sets and (removes or headers.get("message-class") not in Label.values):
        raise SpamdError(Exit.PROTOCOL, "Set needs a Message-class of spam or ham, and no Remove")
    if moved := _MOVED_TO.match(request.message):
        request = replace(request, message=request.message[moved.end() :])
        # Throwing spam away, or filing it in another folder for spam, does not make it good mail.
        folder = moved[1].decode(errors="replace").split("/")
        if (
            headers.get("message-class") == Label.HAM
            and folder_label(folder, is_mail_folder=True) != Label.HAM
        ):
            return []
    if sets and is_our_move(owner.pk, known_digest(owner.pk, request.message), headers["message-class"]):
        return []
    if sets:
        try:
            message = receive(owner, request.message, Door.SPAMD, Envelope(is_logged=False)).message
        except RefusedMail as refusal:
            raise SpamdError(Exit.DATAERR, str(refusal)) from None
        except OverQuota:
            raise SpamdError(Exit.TEMPFAIL, "The user's storage is full") from None
        correcting.label(owner, [message.pk], headers["message-class"], Door.SPAMD)
        return ["DidSet: local"] if message.label != headers["message-class"] else []
    return ["DidRemove: local"] if removes and _forget(owner, known_digest(owner.pk, request.message)) else []


def _forget(owner: User, digest: str) -> bool:
    if correcting.unlabel(owner, owner.messages.filter(digest=digest), Door.SPAMD):
        return True
    lesson = owner.classifiers.get(kind="spam").lessons.filter(digest=digest, message=None).first()
    if lesson:
        withdraw(lesson, Door.SPAMD)
    return lesson is not None


def _judge(request: Request) -> Report:
    """For a shared address the mildest verdict counts."""
    name = request.headers.get("user", "")
    named = find_recipients(name)
    owners: list[User | None] = [*(named or find_recipients(settings.SPAMD_DEFAULT_USER))]
    if not (owners or is_on()):
        raise SpamdError(Exit.NOUSER, "No such user")
    envelope = Envelope(
        name, is_for_owner=len(named) == 1, is_at_smtp_time=request.message.startswith(_MILTER)
    )
    # A recipient with no account is served by the shared model.
    owner = owners[0] if owners else None
    try:
        if len(owners) > 1:
            owner = min(owners, key=lambda one: classify(one, request.message).points())
        return Report.of(
            check(owner, request.message, Door.SPAMD, envelope), is_for_owner=envelope.is_for_owner
        )
    except RefusedMail:
        log_verdict(owner, Door.SPAMD, envelope, Outcome.ANSWERED)
        # An error would make the mail server hold it for days, and then bounce it.
        return UNREADABLE


def _tell_all(request: Request) -> list[str]:
    # TELL stores the message, and a stranger's mail must not turn up in the default user's inbox.
    owners = find_recipients(request.headers.get("user") or settings.SPAMD_DEFAULT_USER)
    if not owners:
        raise SpamdError(Exit.NOUSER, "No such user")
    return list(dict.fromkeys(line for owner in owners for line in _tell(owner, request)))
