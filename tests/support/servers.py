"""Finds the tests that start a server or a browser, by what they and their fixtures name."""

import inspect
import re
from functools import cache

_STARTS_ONE = re.compile(
    r"(Open)?Site|\w*Server|Dovecot|Postfix|Postgres|Redis|QuietImap|Authority|sync_playwright"
)


def starts_server(item):
    fixtures = [definitions[-1].func for definitions in item._fixtureinfo.name2fixturedefs.values()]
    return any(_STARTS_ONE.fullmatch(name) for one in [item.function, *fixtures] for name in _names_used(one))


@cache
def _names_used(function):
    """By the function, and by the tests' own functions that it calls."""
    names, waiting = set(), [function]
    while waiting:
        one = inspect.unwrap(waiting.pop())
        if inspect.isfunction(one) and one.__module__.startswith("tests."):
            new = set(one.__code__.co_names) - names
            names |= new
            waiting += filter(inspect.isfunction, map(one.__globals__.get, new))
    return names
