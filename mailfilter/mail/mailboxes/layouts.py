"""Tells the user's folders from the directories that mail programs put around and inside them."""

import re
from collections.abc import Sequence

CONTAINER_SUFFIX = re.compile(r"(?:\.(?:(?:imap)?mbox|mbx|mbs|sbd|bmf|zip|tar|tgz|gz|bz2|zst))+\Z", re.I)

_UUID = r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}"
_AROUND = re.compile(
    r"(?:.*/)?(?:Takeout/[^/]+|ImapMail/[^/]+|Mail/[^/]+\.[a-z]{2,3}(?<!\.sbd)|Local Folders|Maildir|"
    rf"[^/]+\.mb|V\d+/{_UUID}|\[(?:Gmail|Google Mail)\](?:\.sbd|\.mbox)?|"
    r"(?:imap|pop3?)(?:\.[\w-]+){2,}(?<!\.sbd)(?<!\.mbox)|"
    r"Personal [Ff]olders|Outlook Data File|[^/]+\.[po]st)/"
)
_INSIDE = re.compile(rf"(?:/{_UUID}/Data(?:/\d)*/Messages|(?<=mbox)/Messages|/mbox)/\Z")
_FOLDER_SUFFIXES = (".mbox", ".imapmbox", ".sbd")


def folder_levels(folders: Sequence[str], wrappers: Sequence[str], in_maildir: bool) -> list[str]:
    """`wrappers` are the leading names that may be no folder's, such as that of a zip."""
    inner = list(folders[:-1] if in_maildir else folders)
    for name in wrappers:
        if name in inner and not (name.endswith(_FOLDER_SUFFIXES) or name.startswith(".")):
            inner.remove(name)
    whole = _INSIDE.sub("/", "/".join(folders[:-1] if in_maildir else folders) + "/")
    path = _INSIDE.sub("/", "/".join(inner) + "/")
    if around := _AROUND.match(whole):
        path = min(path, whole[around.end() :], key=len)
    levels: list[str] = []
    for name in path.split("/"):
        if in_maildir and name.startswith("."):
            levels += name.removeprefix(".INBOX.").split(".")
        else:
            levels.append(CONTAINER_SUFFIX.sub("", name).lstrip("!"))
    return [level for level in levels if level]
