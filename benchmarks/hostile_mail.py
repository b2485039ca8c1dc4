"""What the costliest messages take to store, score and explain, and how quickly a limit refuses one."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from mailfilter.mail.limits import DEFAULT_LIMITS, MEGABYTE
from tests.support.site import ROOT, SiteUser

from .harness.options import SpeedOptions
from .harness.sites import new_user, scratch_folder
from .harness.tables import print_table

MEMORY_CAP = 1024 * MEGABYTE
FRACTIONS = (0.1, 0.5, 1.0)
_SENTENCE = "来週の会議は第{}会議室で開きますので、資料をご確認ください。\n"


def _text(subtype: str, body: bytes) -> bytes:
    return b"Content-Type: text/%b; charset=utf-8\n\n%b" % (subtype.encode(), body)


def japanese(size: int) -> bytes:
    body = bytearray()
    while len(body) < size:
        body += _SENTENCE.format(len(body)).encode()
    return _text("plain", bytes(body))


def one_letter(size: int) -> bytes:
    return _text("plain", b"a" * size)


def parts(count: int) -> bytes:
    body = b"".join(b"--b\nContent-Type: text/plain\n\npart %d\n" % number for number in range(count))
    return b"Content-Type: multipart/mixed; boundary=b\n\n%b--b--\n" % body


def nested_html(depth: int) -> bytes:
    return _text("html", b"<div>" * depth + b"deep" + b"</div>" * depth)


def nested_parts(depth: int) -> bytes:
    opening = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    return b"".join(opening % (level, level) for level in range(depth))


def long_header(size: int) -> bytes:
    return b"X-Filler: x\n" * (size // 12) + b"\n"


Shape = tuple[Callable[[int], bytes], int]
ACCEPTED: dict[str, Shape] = {
    "10 MB of Japanese": (japanese, 10 * MEGABYTE),
    "10 MB of one letter": (one_letter, 10 * MEGABYTE),
    "10,000 parts": (parts, 10_000),
    "HTML 50,000 deep": (nested_html, 50_000),
    "200,000 parts": (parts, 10 * DEFAULT_LIMITS.parts),
    "Parts nested 50,000 deep": (nested_parts, 1000 * DEFAULT_LIMITS.nesting),
}
REFUSED: dict[str, Shape] = {
    "Size": (one_letter, 2 * DEFAULT_LIMITS.message_bytes),
    "Header size": (long_header, 10 * DEFAULT_LIMITS.header_bytes),
}


def measure(name: str, fraction: float, token: str) -> None:
    """Print one message's seconds and megabytes. Runs in the site's shell, in a process of its own."""
    from django.contrib.auth.models import User
    from django.test import Client

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    client.force_login(User.objects.get())

    def handle(raw: bytes, expected: int) -> None:
        reply = client.post("/api/v1/messages/", raw, "message/rfc822")
        statuses = [reply.status_code]
        if reply.status_code == 201:
            message = f"/messages/{reply.json()['id']}/"
            statuses += [client.get(url).status_code for url in (f"/api/v1{message}explanation/", message)]
        if statuses[0] != expected or set(statuses[1:]) - {200}:
            raise RuntimeError(f"{name} was answered with {statuses}")

    build, size = (ACCEPTED | REFUSED)[name]
    header = f"Subject: {time.time_ns()}\n".encode()
    handle(header + japanese(100), 201)  # loads the code, the templates and the dictionary
    resting = _peak_megabytes()
    raw = header + build(int(size * fraction))
    start = time.process_time()
    handle(raw, 201 if name in ACCEPTED else 413)
    print(json.dumps([time.process_time() - start, _peak_megabytes() - resting]))


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (MEGABYTE if sys.platform == "darwin" else 1024)


def _in_child(user: SiteUser, name: str, fraction: float) -> list[float]:
    code = f"from benchmarks.hostile_mail import measure; measure({name!r}, {fraction}, {user.token!r})"
    command = [sys.executable, "manage.py", "shell", "--verbosity", "0", "--command", code]
    output = subprocess.check_output(command, cwd=ROOT, env=user.site.environment, timeout=300)
    return list(json.loads(output))


def _growth(user: SiteUser) -> Iterator[list[str]]:
    for name in ACCEPTED:
        seconds, megabytes = zip(*(_in_child(user, name, fraction) for fraction in FRACTIONS), strict=True)
        row = [name]
        for (tenth, half, full), form in ((seconds, ".2f"), (megabytes, ".0f")):
            row.append(f"{tenth:{form}}, {half:{form}}, {full:{form}}")
            row.append(", ".join(f"{full / less:.1f}" if less else "-" for less in (tenth, half)))
        yield row


def run(options: SpeedOptions | None = None) -> None:
    with scratch_folder() as scratch:
        user = new_user(scratch)
        ratios = "Full / tenth, full / half"
        print_table(
            "Storing, scoring and explaining, at a tenth, a half and full size",
            ["Message", "Seconds", ratios, "MB", ratios],
            _growth(user),
        )
        refusals = ([name, f"{_in_child(user, name, 1)[0]:.2f}"] for name in REFUSED)
        print_table("Refusing with 413", ["Limit", "Seconds"], refusals)


if __name__ == "__main__":
    run()
