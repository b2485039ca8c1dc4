"""Where a gateway listens. Neither protocol has a password, so a bare port means loopback."""

import socket
from pathlib import Path

MAX_CONNECTIONS = 32
"""Those whose mail is worked on at once."""
_BACKLOG = 1024


def listen_on(address: str) -> socket.socket:
    """`PORT`, `HOST:PORT`, a Unix socket's path, or `fd:N` for one that is open. Raises `OSError`."""
    if "/" in address:
        return _unix_socket(Path(address))
    host, port = host_and_port(address)
    if host == "fd":
        return socket.socket(fileno=port)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=_BACKLOG)


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise OSError(0, "give a port, HOST:PORT, or the path of a socket")
    return host.strip("[]") or "127.0.0.1", int(port)


def _unix_socket(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)):
                path.unlink()
    listener.bind(str(path))
    # The mail server reaches it as a member of our group.
    path.chmod(0o660)
    listener.listen(_BACKLOG)
    return listener
