"""Why a mail account does not connect, and what to do about it."""

from django.utils.translation import gettext_lazy as _

from mailfilter.imap.errors import Cause

_ADVICE = {
    Cause.NO_SUCH_HOST: _(
        "No server has that name. Check it against your provider’s IMAP settings: it is often like "
        "imap.example.com."
    ),
    Cause.PRIVATE_ADDRESS: _(
        "That server has a private or local address, which this site does not connect to. "
        "Use its public name, or ask your admin to allow it in MAILFILTER_IMAP_ALLOWED_NETWORKS."
    ),
    Cause.UNREACHABLE: _(
        "The server did not answer. Check the port and the encryption (usually 993 with TLS, or 143 "
        "with STARTTLS), "
        "or try again later."
    ),
    Cause.CERTIFICATE: _(
        "The server’s certificate is expired, untrusted or for another name, so your password was not sent. "
        "Use the server name that your provider gives. For a private authority, ask your admin to set "
        "MAILFILTER_IMAP_CA_FILE."
    ),
    Cause.TLS: _(
        "The server did not start an encrypted connection, so your password was not sent. "
        "Port 993 usually needs TLS, and port 143 STARTTLS."
    ),
    Cause.PASSWORD: _(
        "The server refused the user name or password. Check both. Gmail, iCloud and Yahoo need an "
        "app password, "
        "which you make in that account’s security settings."
    ),
    Cause.OAUTH: _(
        "This provider takes no passwords, only its own sign-in. If this page does not offer that, "
        "ask your admin to set it up."
    ),
    Cause.BUSY: _(
        "The server is busy, or this mailbox has too many connections. Your password is not at fault. "
        "Closing another mail program may help."
    ),
    Cause.THROTTLED: _(
        "The provider is limiting how fast this mailbox is read. Your password is not at fault. "
        "Syncing waits, and then goes on by itself."
    ),
    Cause.UNAVAILABLE: _("The provider is unavailable for now. This usually passes, so try again later."),
    Cause.ALERT: _("The server wants something done before it lets this site in, such as turning IMAP on."),
    Cause.TOKEN: _(
        "The mail server did not accept the sign-in. Sign in with this very address, allow access to mail, "
        "and check that IMAP is turned on."
    ),
    Cause.SIGNED_OUT: _(
        "Access to this mailbox was withdrawn or has expired. Sign in again, and syncing goes on with "
        "nothing lost."
    ),
    Cause.APP: _(
        "This site’s registration with the provider is missing or was refused. Ask your admin to check "
        "the client ID and secret."
    ),
    Cause.DROPPED: _("The connection to the server was cut off. This usually passes, so try again shortly."),
    Cause.SERVER: _(
        "The server answered with an error. Check that IMAP is turned on for the account and that "
        "the mailbox "
        "is not full, then try again."
    ),
    Cause.KEY_CHANGED: _(
        "The saved password can no longer be read, because this site’s secret key has changed. Enter "
        "the password again."
    ),
    Cause.STORAGE: _(
        "This site could not store the mail, which is still safe on the server. "
        "If your storage is not full, ask your admin to check the disk and the database."
    ),
}


def advice_on(cause: str, alert: str = "") -> str:
    advice = str(_ADVICE[Cause(cause)])
    return " ".join([advice, _("The server says: “%(alert)s”") % {"alert": alert}]) if alert else advice
