"""Takes mail by LMTP (RFC 2033), and stores it or passes it on with its verdict."""

from .server import IDLE_SECONDS, MAX_RECIPIENTS, serve_lmtp

__all__ = ["IDLE_SECONDS", "MAX_RECIPIENTS", "serve_lmtp"]
