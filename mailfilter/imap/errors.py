from datetime import timedelta
from enum import StrEnum


class Cause(StrEnum):
    """Why an account does not sync."""

    NO_SUCH_HOST = "no_such_host"
    PRIVATE_ADDRESS = "private_address"
    UNREACHABLE = "unreachable"
    CERTIFICATE = "certificate"
    TLS = "tls"
    PASSWORD = "password"
    OAUTH = "oauth"
    DROPPED = "dropped"
    SERVER = "server"
    KEY_CHANGED = "key_changed"
    STORAGE = "storage"
    BUSY = "busy"
    THROTTLED = "throttled"
    UNAVAILABLE = "unavailable"
    ALERT = "alert"
    TOKEN = "token"
    SIGNED_OUT = "signed_out"
    APP = "app"


class ImapFailure(Exception):
    def __init__(self, cause: Cause, alert: str = "", wait: timedelta | None = None) -> None:
        super().__init__(cause.value)
        self.cause = cause
        self.alert = alert
        """The server's own words to the user, if it had any."""
        self.wait = wait
        """How long the server asked us to stay away."""
