"""What each check says to the user, through whichever door."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mailfilter.senders import Check, Finding
from mailfilter.senders.findings import MIXED_SENDER, NO_CREDIT, PREFIX, SENDER_LABEL

_TITLES = {
    Check.GTUBE: gettext_lazy("Test spam"),
    Check.FORGED_SENDER: gettext_lazy("Forged sender"),
    Check.UNSIGNED: gettext_lazy("Unconfirmed sender"),
    Check.FALSE_BOUNCE: gettext_lazy("False bounce"),
    Check.BORROWED_NAME: gettext_lazy("Borrowed name"),
    Check.BORROWED_ADDRESS: gettext_lazy("Borrowed address"),
    Check.LOOK_ALIKE_DOMAIN: gettext_lazy("Look-alike domain"),
    Check.DISGUISED_PROGRAM: gettext_lazy("Disguised program"),
    Check.PROGRAM: gettext_lazy("Program from a stranger"),
    Check.HIDDEN_TEXT: gettext_lazy("Hidden text"),
    Check.PAST_LIMITS: gettext_lazy("Too many parts"),
    Check.CUT_OFF: gettext_lazy("Too long to read"),
    Check.READING_FAULT: gettext_lazy("Not fully read"),
    Check.WRITTEN_TO: gettext_lazy("Someone you wrote to"),
    Check.REPLY: gettext_lazy("Reply to your message"),
    Check.OWN_MAIL: gettext_lazy("From this site"),
}
_SENTENCES = {
    Check.GTUBE: gettext_lazy("It holds the GTUBE test string, which is always spam."),
    Check.FORGED_SENDER: gettext_lazy(
        "It claims to be from %(seen)s, but your mail server reports that it failed DMARC."
    ),
    Check.UNSIGNED: gettext_lazy(
        "Your mail server has always confirmed mail from %(seen)s, but could not confirm this message."
    ),
    Check.FALSE_BOUNCE: gettext_lazy("It returns a message that is not among your sent mail."),
    Check.BORROWED_NAME: gettext_lazy(
        "The name is %(seen)s, but that sender has always written from %(known)s."
    ),
    Check.BORROWED_ADDRESS: gettext_lazy("The name shows %(known)s, but the message is from %(seen)s."),
    Check.LOOK_ALIKE_DOMAIN: gettext_lazy(
        "It is from %(seen)s, which looks like %(known)s but is another domain."
    ),
    Check.DISGUISED_PROGRAM: gettext_lazy("The attachment %(seen)s is a program that poses as a document."),
    Check.PROGRAM: gettext_lazy("The attachment %(seen)s is a program, and you do not know the sender."),
    Check.HIDDEN_TEXT: gettext_lazy("Much of its text is hidden from the reader."),
    Check.PAST_LIMITS: gettext_lazy("It has more parts, or deeper ones, than ordinary mail has."),
    Check.CUT_OFF: gettext_lazy("It is too long or too complex for the filter to read in full."),
    Check.READING_FAULT: gettext_lazy(
        "The filter met an error while reading it, and may have missed something."
    ),
    Check.WRITTEN_TO: gettext_lazy("You have written to %(seen)s."),
    Check.REPLY: gettext_lazy("It answers a message that you sent."),
    Check.OWN_MAIL: gettext_lazy("This site sent it, so it is neither judged nor learned."),
}


def title_of(token: str) -> str:
    """Of a `check:` term."""
    if token == NO_CREDIT:
        return _("No credit for its words")
    if token == SENDER_LABEL:
        return _("Your label for this sender")
    if token == MIXED_SENDER:
        return _("You have kept mail from this sender too")
    return str(_TITLES[Check(token.removeprefix(PREFIX))])


def sentence_of(finding: Finding) -> str:
    # A direction mark in a sender's name would turn the rest of the sentence around.
    seen = "".join(filter(str.isprintable, " ".join(finding.seen.split())))
    return str(_SENTENCES[finding.check]) % {"seen": seen, "known": finding.known}
