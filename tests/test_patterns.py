"""In Debian 12's Python 3.11.2, `(?:…)*+` keeps part of a repetition that failed.

`(?>…)*+` means the same, and is right in every version.
"""

import pkgutil
import re
from importlib import import_module
from re import _parser

import mailfilter

NEED_SETTINGS = "mailfilter.web.signin."
ONE_STEP = (_parser.ANY, _parser.IN, _parser.LITERAL, _parser.NOT_LITERAL, _parser.ATOMIC_GROUP)


def is_misread(node):
    if not isinstance(node, _parser.SubPattern | tuple | list):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        [(first, _), *others] = node[1][2]
        if others or first not in ONE_STEP:
            return True
    return any(map(is_misread, node))


def test_a_possessive_repeat_of_a_group_is_found_unless_the_group_is_atomic():
    assert is_misread(_parser.parse("x(y|(?:ab?c)*+)"))
    assert not is_misread(_parser.parse("x(y|(?>ab?c)*+)[a-z]++"))


def test_every_pattern_matches_alike_on_debians_python():
    names = (one.name for one in pkgutil.walk_packages(mailfilter.__path__, "mailfilter."))
    modules = [import_module(name) for name in names if not name.startswith(NEED_SETTINGS)]
    misread = {
        f"{module.__name__}.{name}"
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, re.Pattern) and is_misread(_parser.parse(value.pattern, value.flags))
    }
    assert not misread
