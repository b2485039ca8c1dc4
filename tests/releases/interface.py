"""A release's commands, flags, tasks, routes and settings, and whether a later one still has them.

To freeze a release, run this from its checkout: `PYTHONPATH=. python tests/releases/interface.py`.
That writes `VERSION/interface.txt` beside this file. A line is an entry, then perhaps a tab and its
detail: either parameters in brackets, or words that must all stay, such as a route's HTTP methods.
"""

import ast
import inspect
import os
import re
from importlib import import_module
from inspect import Parameter
from pathlib import Path

import django
from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ("config", "mailfilter")
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
VALUE_COUNTS = {0: "none", None: "one", "?": "none one", "+": "one many", "*": "none one many"}


def describe():
    return dict([*commands(), *tasks(), *routes(get_resolver().url_patterns), *settings()])


def write(entries, path):
    path.parent.mkdir(exist_ok=True)
    # What a release promised never changes, so an existing list is not replaced.
    with path.open("x", encoding="utf-8") as file:
        file.writelines(f"{entry}\t{detail}".rstrip() + "\n" for entry, detail in sorted(entries.items()))


def read(path):
    return dict(line.partition("\t")[::2] for line in path.read_text(encoding="utf-8").splitlines())


# Comparing


def breaks(frozen, current):
    """A line for each way in which a program written against `frozen` would fail now."""
    return [
        f"{entry}: {problem}"
        for entry, old in frozen.items()
        for problem in (detail_breaks(old, current[entry]) if entry in current else ["is gone"])
    ]


def detail_breaks(old, new):
    if old.startswith("("):
        return [f"{problem}: was {old}, is {new}" for problem in parameter_breaks(parse(old), parse(new))]
    lost = [word for word in old.split() if word not in new.split()]
    return [f"no longer takes {word}" for word in lost if not (word[0] == "=" and "=*" in new.split())]


def parameter_breaks(old, new):
    unmatched = {one.name: one for one in new}
    for place, was in enumerate(old):
        if was.kind in VARIADIC:
            now = next((one for one in new if one.kind == was.kind), None)
        elif was.kind == Parameter.POSITIONAL_ONLY:
            now = new[place] if place < len(new) and new[place].kind in POSITIONAL else None
        else:
            now = unmatched.get(was.name)
        if now is None:
            yield f"parameter {was.name} is gone"
            continue
        unmatched.pop(now.name, None)
        if now.kind not in (was.kind, Parameter.POSITIONAL_OR_KEYWORD):
            yield f"parameter {was.name} is now {now.kind.description}"
        elif was.kind <= Parameter.VAR_POSITIONAL and new.index(now) != place:
            yield f"parameter {was.name} has moved"
        if is_required(now) and not is_required(was):
            yield f"parameter {was.name} is now required"
    yield from (f"new parameter {one.name} is required" for one in unmatched.values() if is_required(one))


def is_required(parameter):
    return parameter.default is Parameter.empty and parameter.kind not in VARIADIC


# Parameters, spelled as in Python with `...` for any default


def parameters(task):
    found = inspect.signature(task.run).parameters.values()
    return spell((one.name, one.kind, one.default is not one.empty) for one in found)


def spell(triples):
    found = [
        Parameter(name, kind, default=... if optional else Parameter.empty)
        for name, kind, optional in triples
    ]
    return str(inspect.Signature(found)).replace("=Ellipsis", "=...")


def parse(spelled):
    return list(inspect.signature(eval(f"lambda {spelled[1:-1]}: None")).parameters.values())


# Commands, tasks, routes and settings


def commands():
    for name, app in get_commands().items():
        if app == "mailfilter":
            yield from command(name, load_command_class(app, name))


def command(name, instance):
    common = {action.dest for action in BaseCommand().create_parser("", name)._actions}
    actions = [action for action in instance.create_parser("", name)._actions if action.dest not in common]
    # Flags count as keywords, which is how `call_command` takes them.
    positionals = [
        (action.dest, Parameter.POSITIONAL_ONLY, action.nargs in ("?", "*"))
        for action in actions
        if not action.option_strings
    ]
    flags = {
        action.dest: (action.dest, Parameter.KEYWORD_ONLY, not action.required)
        for action in actions
        if action.option_strings
    }
    yield f"command {name}", spell([*positionals, *flags.values()])
    for action in actions:
        counts = VALUE_COUNTS.get(action.nargs, str(action.nargs))
        choices = [] if action.nargs == 0 else [f"={choice}" for choice in action.choices or "*"]
        for spelling in action.option_strings or [action.dest]:
            yield f"argument {name} {spelling}", " ".join([counts, *choices])


def tasks():
    app = import_module("config.celery").app
    for module in app.conf.include:
        import_module(module)
    for name, task in app.tasks.items():
        if not name.startswith("celery."):
            yield f"task {name}", parameters(task)


def routes(patterns, prefix="/", namespace=""):
    for one in patterns:
        pattern = prefix + str(one.pattern)
        if isinstance(one, URLResolver):
            inner = f"{namespace}{one.namespace}:" if one.namespace else namespace
            yield from routes(one.url_patterns, pattern, inner)
            continue
        view = getattr(one.callback, "cls", None)  # Only the API's views have one.
        methods = sorted(view(**one.callback.initkwargs).allowed_methods) if view else []
        for variant in variants(pattern):
            yield f"route {variant}" + (f" {namespace}{one.name}" if one.name else ""), " ".join(methods)


def variants(pattern):
    """One pattern for each word of a group such as `(?P<place>inbox|spam)`, so that words can be added."""
    group = re.search(r"(?<=>)[\w-]+(\|[\w-]+)+(?=\))", pattern)
    return [pattern.replace(group[0], word) for word in group[0].split("|")] if group else [pattern]


def settings():
    """The variables that are passed to a function, to be read. One that a message only names is not."""
    for path in (
        path for package in PACKAGES for path in Path(*import_module(package).__path__).rglob("*.py")
    ):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        calls = (node for node in nodes if isinstance(node, ast.Call) and node.args)
        for first in (call.args[0] for call in calls):
            if isinstance(first, ast.Constant) and re.fullmatch(r"MAILFILTER_\w+", str(first.value)):
                yield f"setting {first.value}", ""


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    write(describe(), Path(__file__).parent / import_module("mailfilter").__version__ / "interface.txt")
