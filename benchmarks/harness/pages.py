"""Runs inside a site's Django shell, to time whole pages through every middleware and count their queries."""

import json
import time
from statistics import median

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

ROUNDS = 9


def print_page_costs(username: str, urls: list[str]) -> None:
    """For each URL, as JSON: the median milliseconds and the number of queries."""
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username=username))
    costs = []
    for url in urls:
        with CaptureQueriesContext(connection) as captured:
            if (status := client.get(url).status_code) != 200:
                raise RuntimeError(f"{url} answered {status}")
            queries = len(captured)
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            client.get(url)
            seconds.append(time.perf_counter() - start)
        costs.append((1000 * median(seconds), queries))
    print(json.dumps(costs))
