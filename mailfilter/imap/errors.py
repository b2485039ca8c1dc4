from enum import StrEnum


class Cause(StrEnum):
    """Why an account does not sync. It is stored and shown in place of the server's own words."""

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


class ImapFailure(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause.value)
        self.cause = cause
