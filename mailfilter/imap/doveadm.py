"""Moves mail in any user's mailbox, through Dovecot's doveadm socket and version 1.0 of its protocol."""

import socket

WAIT_SECONDS = 20
_NOTHING_TO_MOVE = (b"-NOUSER\n", b"-NOTFOUND\n")


def move(path: str, user: str, source: str, target: str, field: str, value: str) -> None:
    """Move what has this header field. An unknown user or folder has nothing to move. Raises `OSError`."""
    words = ["", user, "move", target, "mailbox", source, "header", field, value]
    # A tab would begin another word, and Dovecot takes * and ? for many users.
    if not "".join(words).isprintable() or not set(user).isdisjoint("*?"):
        return
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
        connection.settimeout(WAIT_SECONDS)
        connection.connect(path)
        connection.sendall(b"VERSION\tdoveadm-server\t1\t0\n")
        if replies.readline() != b"+\n":
            raise OSError(f"Dovecot asks for a password at {path}. Give that socket the mode 0600.")
        connection.sendall("\t".join(words).encode() + b"\n")
        status = next((line for line in replies if line.startswith((b"+", b"-"))), b"")
        if status != b"+\n" and status not in _NOTHING_TO_MOVE:
            raise OSError(f"Dovecot did not move a message ({status.strip()!r}). Its log says why.")
