"""Header fields that are never tokens, because they give away the label or say only when mail came."""

import re

# Any field with one of these in its name holds some filter's opinion.
_VERDICT_WORDS = """
    spam bogosity mailfilter junk phish virus mailscanner amavis crm114 pyzor razor barracuda proofpoint
    mimecast ironport forefront sophos kaspersky mimedefang popfile verdict
"""
_VERDICT_PREFIXES = """
    x-ms-exchange- x-microsoft- x-exchange- x-ms-office365- x-eop x-message-delivery x-message-info x-sid-
    x-scl x-bcl x-pcl x-dcc- x-rbl- x-text-classification x-cmae- x-cnfs- x-cm-score x-tm-as- x-tmase- x-pmx-
    x-klms- x-kse- x-vade x-vr- x-yahoofiltered x-ymailisg x-gmx- x-ui- x-icl- x-clx- x-ctch- x-assp- x-canit-
    x-bayes x-sa- x-scanned-by x-scan- x-filter x-sieve x-greylist x-quarantine x-rmilter x-fireeye x-pstn-
"""
_MAILBOX_STATE_PREFIXES = """
    x-mozilla- x-gmail- x-gm-thrid x-gm-labels x-gm-msgid x-imap x-uid x-evolution x-kmail- x-folder x-label
    x-keywords x-status x-tuid x-offlineimap x-getmail- x-apple-mail-remote x-account-key x-gnus- x-mailbox
"""
_MAILBOX_STATE = frozenset({"status", "content-length", "lines", "x-flags", "x-tags", "x-filename"})

_OPINION = re.compile("|".join(_VERDICT_WORDS.split()))
_PREFIXES = (*_VERDICT_PREFIXES.split(), *_MAILBOX_STATE_PREFIXES.split())
_TIME = re.compile(r"(?:\b|arrival)(?:date|time|timestamp|expires)$")


def is_ignored(name: str) -> bool:
    return name in _MAILBOX_STATE or name.startswith(_PREFIXES) or bool(_OPINION.search(name))


def holds_a_time(name: str) -> bool:
    return bool(_TIME.search(name))
