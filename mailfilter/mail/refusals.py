"""Every reason for refusing mail: its code, and its sentences in English."""

from collections.abc import Callable, Mapping
from enum import Enum, unique

from .limits import size_in_words

Values = Mapping[str, int | str]


def _(sentence: str) -> str:
    """Marks a sentence for `make messages`, without Django."""
    return sentence


_SAVE_AS_EML = _("Save the message from your mail program as an .eml file, and use that.")
_UNPACK_MAIL = _("Unpack it, and import the mail inside.")
_UNPACK = _("Unpack it, and import what is inside.")
_MAKE_AGAIN = _("Make or download it again.")
_HOW_MAIL_BEGINS = _("A message begins with lines such as From: and Subject:.")
_SEND_MESSAGE = _("Send the message itself as the body; with curl, use --data-binary @FILE.")


@unique
class Refusal(Enum):
    """The code is the name in lower case. Codes and the names of values are stored, so never rename one."""

    # Not mail
    EMPTY = _("This is empty, so there is no message to read.")
    BINARY = _("This is binary data, not a message."), _HOW_MAIL_BEGINS
    NO_HEADER = _("This is text with no mail header, not a message."), _HOW_MAIL_BEGINS
    OUTLOOK_DATA = (
        _("This is an Outlook data file (.pst or .ost), which mailfilter cannot read."),
        _("Run readpst -r -8 -t e FILE (from pst-utils or libpst), and import the folder that it makes."),
    )
    OUTLOOK_MSG = (
        _("This is an Outlook .msg file or an older Office document."),
        _("Import a .msg file as mail, or save the message as an .eml file and use that."),
    )
    OUTLOOK_EXPRESS = (
        _("This is an Outlook Express .dbx file, which mailfilter cannot read."),
        _("Convert it to mbox or .eml files, and import those."),
    )
    WINMAIL = _("This is an Outlook winmail.dat attachment, not a message."), _SAVE_AS_EML
    PDF = _("This is a PDF, not a message."), _SAVE_AS_EML
    OFFICE_DOCUMENT = _("This is an Office document, not a message."), _SAVE_AS_EML
    RTF = _("This is an RTF document, not a message."), _SAVE_AS_EML
    ZIP = _("This is a zip archive, not a message."), _UNPACK_MAIL
    ARCHIVE = _("This is an archive, not a message."), _UNPACK_MAIL
    IMAGE = _("This is an image, not a message."), _SAVE_AS_EML
    DATABASE = _("This is a database, not mail."), _("Export the mail as mbox, and import that.")
    CALENDAR = _("This is a calendar file, not a message."), _SAVE_AS_EML
    CONTACT_CARD = _("This is a contact card, not a message."), _SAVE_AS_EML
    MARKUP = _("This is HTML or XML, not a message."), _SAVE_AS_EML
    JSON = _("This is JSON, not a message."), _SAVE_AS_EML

    # Past a limit
    MESSAGE_TOO_LARGE = _("The message is larger than the size limit of %(limit_bytes)s.")
    HEADER_TOO_LARGE = _("The header is larger than the limit of %(limit_bytes)s.")
    PARTS_TOO_DEEP = _("The message's parts are nested past the nesting limit of %(limit)s.")
    TOO_MANY_PARTS = _("The message has more than the limit of %(limit)s parts.")
    HTML_TOO_LARGE = _("The HTML is too large to show.")
    HTML_TOO_COMPLEX = _("The HTML is too large or too deeply nested to show.")
    OVER_QUOTA = _("Your storage is full. Delete some mail, or ask the admin for more.")
    NO_ROOM = _("This does not fit in your storage quota.")

    # Files and mailboxes
    NO_SUCH_FILE = _("There is no such file or folder.")
    READ_FAILED = _("It could not be read: %(detail)s.")
    EMPTY_FILE = _("The file is empty.")
    NO_MESSAGES = _("There are no messages in it.")
    MBOX_CR_LINE_ENDS = _("The mbox has classic Mac line ends (CR)."), _("Convert them to LF.")
    MBOX_EMPTY_ENTRY = _('The mbox has a "From " line here with no message after it.')
    MSG_DAMAGED = _("The Outlook .msg file is damaged."), _SAVE_AS_EML
    MSG_NOT_MAIL = _("This is an Outlook contact, appointment, task or note, not a message.")

    # Tar archives and compressed files
    ARCHIVE_DAMAGED = _("The archive is damaged or incomplete."), _MAKE_AGAIN
    ARCHIVE_TOO_MANY_ENTRIES = _("The archive has more entries than the limit of %(limit)s."), _UNPACK
    ARCHIVE_EXPANDS_TOO_FAR = _("The archive expands past the limit of %(limit)s times its size."), _UNPACK
    ARCHIVE_TOO_DEEP = _("The archive has folders nested past the limit of %(limit)s."), _UNPACK
    ARCHIVE_LINK = _("A link or special file inside an archive is not read."), _UNPACK
    ARCHIVE_INSIDE_ARCHIVE = _("An archive inside an archive is not opened."), _("Import it alone.")

    # Zips
    TAKEOUT_DAMAGED = _("Some or all of this file is not as mailfilter writes it, and that was left out.")
    ZIP_DAMAGED = _("The zip is damaged or incomplete."), _MAKE_AGAIN
    ZIP_ENTRY_DAMAGED = _("This part of the zip is damaged."), _MAKE_AGAIN
    ZIP_TOO_MANY_ENTRIES = _("The zip has more entries than the limit of %(limit)s."), _UNPACK
    ZIP_EXPANDS_TOO_FAR = _("The zip expands past the limit of %(limit)s times its size."), _UNPACK
    ZIP_TOO_DEEP = _("The zip has folders nested past the limit of %(limit)s."), _UNPACK
    ZIP_IS_DOCUMENT = (
        _("This is an Office document, not mail."),
        _("Import .eml files, an mbox or a Maildir."),
    )
    ZIP_ENCRYPTED = _("The zip is protected by a password."), _UNPACK
    ZIP_COMPRESSION = _("The zip uses a compression method other than Deflate."), _UNPACK
    ZIP_INSIDE_ZIP = _("A zip or document inside a zip is not opened."), _("Import it alone.")

    # Bodies of requests
    JSON_TOO_LARGE = _("The JSON is larger than the size limit of %(limit_bytes)s.")
    FORM = _("This is a form, not a message."), _SEND_MESSAGE
    NO_LINE_BREAKS = _("This message has lost its line breaks."), _SEND_MESSAGE
    NO_FILE_IN_BODY = _("Send the file itself as the body; with curl, use --data-binary @FILE.")

    def __init__(self, *sentences: str) -> None:
        self.sentences = sentences

    @property
    def code(self) -> str:
        return self.name.lower()

    def reason(self, values: Values | None = None, translate: Callable[[str], str] = str) -> str:
        shown = {name: _in_words(name, value) for name, value in (values or {}).items()}
        return " ".join(translate(sentence) % shown for sentence in self.sentences)


def _in_words(name: str, value: int | str) -> str:
    if isinstance(value, str):
        return value
    return size_in_words(value) if name.endswith("_bytes") else f"{value:,}"
