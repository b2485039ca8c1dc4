"""Translates the reasons that `mail` gives for refusing a file."""

import re

from django.utils.translation import gettext, gettext_noop

_SENTENCE_GAP = re.compile(r"(?<=\.) (?=[A-Z])")
_LIMIT = re.compile(r"(?<=limit of )\d[\d,]*(?: [kM]B| bytes)?")
_SENTENCES = {
    gettext_noop("This is an Outlook data file (.pst or .ost), which mailfilter cannot read."),
    gettext_noop("Convert it to mbox, with readpst for example, and import that."),
    gettext_noop("This is an Outlook .msg file or an older Office document, which mailfilter cannot read."),
    gettext_noop("Save the message as an .eml file (Outlook on the web can download one), and use that."),
    gettext_noop("This is an Outlook Express .dbx file, which mailfilter cannot read."),
    gettext_noop("Convert it to mbox or .eml files, and import those."),
    gettext_noop("This is an Outlook winmail.dat attachment, not a message."),
    gettext_noop("Save the message from your mail program as an .eml file, and use that."),
    gettext_noop("This is a PDF, not a message."),
    gettext_noop("This is an Office document, not a message."),
    gettext_noop("This is an RTF document, not a message."),
    gettext_noop("This is a zip archive, not a message."),
    gettext_noop("Unpack it, and import the mail inside."),
    gettext_noop("This is an archive, not a message."),
    gettext_noop("This is an image, not a message."),
    gettext_noop("This is a database, not mail."),
    gettext_noop("Export the mail as mbox, and import that."),
    gettext_noop("This is a calendar file, not a message."),
    gettext_noop("This is a contact card, not a message."),
    gettext_noop("This is HTML or XML, not a message."),
    gettext_noop("This is JSON, not a message."),
    gettext_noop("The mbox has classic Mac line ends (CR)."),
    gettext_noop("Convert them to LF."),
    gettext_noop("The file is empty."),
    gettext_noop("There are no messages in it."),
    gettext_noop('The mbox has a "From " line here with no message after it.'),
    gettext_noop("The message is larger than the size limit of %(limit)s."),
    gettext_noop("The header is larger than the limit of %(limit)s."),
    gettext_noop("The message's parts are nested past the nesting limit of %(limit)s."),
    gettext_noop("The message has more than the limit of %(limit)s parts."),
    gettext_noop("This is empty, so there is no message to read."),
    gettext_noop("This is binary data, not a message."),
    gettext_noop("This is text with no mail header, not a message."),
    gettext_noop("A message begins with lines such as From: and Subject:."),
    gettext_noop("The zip is damaged or incomplete."),
    gettext_noop("Make or download it again."),
    gettext_noop("The zip has more entries than the limit of %(limit)s."),
    gettext_noop("The zip expands past the limit of %(limit)s times its size."),
    gettext_noop("The zip has folders nested past the limit of %(limit)s."),
    gettext_noop("Unpack it, and import what is inside."),
    gettext_noop("This is an Office document, not mail."),
    gettext_noop("Import .eml files, an mbox or a Maildir."),
    gettext_noop("The zip is protected by a password."),
    gettext_noop("The zip uses a compression method other than Deflate."),
    gettext_noop("A zip or document inside a zip is not opened."),
    gettext_noop("Import it alone."),
    gettext_noop("This part of the zip is damaged."),
}


def translated(reason: str) -> str:
    """Sentence by sentence. One that is not listed here stays in English."""
    return " ".join(map(_translated_sentence, _SENTENCE_GAP.split(reason)))


def _translated_sentence(sentence: str) -> str:
    pattern = _LIMIT.sub("%(limit)s", sentence)
    if pattern not in _SENTENCES:
        return sentence
    limit = _LIMIT.search(sentence)
    return gettext(pattern) % {"limit": limit[0]} if limit else gettext(pattern)
