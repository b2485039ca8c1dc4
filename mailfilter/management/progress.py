import time

from django.core.management.base import OutputWrapper


class ProgressLine:
    """A count on standard error: rewritten in place on a terminal, and two lines a second in a log."""

    def __init__(self, stream: OutputWrapper, total: int | None = None) -> None:
        self._stream = stream
        self._of_total = f" of {total:,}" if total else ""
        self._is_terminal = stream.isatty()
        self._next_at = 0.0

    def show(self, done: int) -> None:
        if time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + (0.1 if self._is_terminal else 0.5)
            self._stream.write(f"{done:,}{self._of_total} messages", str, "\r" if self._is_terminal else "\n")
            self._stream.flush()

    def clear(self) -> None:
        if self._is_terminal:
            self._stream.write("\x1b[K", str, "")


def printable(name: str) -> str:
    """A file's name on one line, with nothing in it that a terminal would obey."""
    if name.isprintable():
        return name
    return "".join(letter if letter.isprintable() or letter == "\u3000" else "?" for letter in name)
