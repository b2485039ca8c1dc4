"""The one HTTP client that every server is measured with."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import Any

from tests.support.site import SiteUser


@dataclass(frozen=True)
class Endpoint:
    port: int
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)

    def post_each(self, messages: Iterable[bytes], allowed: tuple[int, ...] = (200,)) -> list[Any]:
        """The replies, asked for one at a time, on one connection for as long as the server keeps it."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        replies = []
        for raw in messages:
            connection.request("POST", self.path, raw, {"Content-Type": "message/rfc822", **self.headers})
            response = connection.getresponse()
            body = response.read()
            if response.status not in allowed:
                raise RuntimeError(f"{self.path} answered {response.status}: {body[:200]!r}")
            replies.append(json.loads(body or "null"))
        connection.close()
        return replies

    def posting_in_turn(self, samples: Iterable[list[bytes]]) -> Callable[[], object]:
        """A job that sends the next sample each time it is run."""
        remaining = iter(samples)
        return lambda: self.post_each(next(remaining))


def api_endpoint(user: SiteUser, route: str) -> Endpoint:
    return Endpoint(user.site.port, f"/api/v1/{route}", {"Authorization": f"Bearer {user.token}"})
