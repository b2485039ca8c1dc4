"""What a program may rely on in the `mailfilter` that is importable, and whether a later one still has it.

To freeze a release, run this from its checkout: `PYTHONPATH=. python tests/releases/interface.py`.
That writes `VERSION/interface.txt` beside this file. A line is an entry, then perhaps a tab and its
detail: either parameters in brackets, or words that must all stay, such as a route's HTTP methods.
"""

import ast
import functools
import inspect
import logging
import os
import pkgutil
import re
from enum import Enum
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from typing import TypeVar

import django
from celery import Task
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db.models import Model
from django.urls import URLResolver, get_resolver
from django.utils.functional import cached_property

PACKAGES = ("config", "mailfilter")
PROPERTIES = (property, functools.cached_property, cached_property)
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
VALUE_COUNTS = {0: "none", None: "one", "?": "none one", "+": "one many", "*": "none one many"}


def describe():
    return dict(names()) | outside_python()


def outside_python():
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
    """A line for each way in which a program written against `frozen` would fail now.

    `current` lists what is not a Python name. Those are imported instead, as a program would: an old
    path may have no file, and an old name may come from a module's `__getattr__`.
    """
    found = []
    for entry, old in frozen.items():
        kind, _, path = entry.partition(" ")
        try:
            new = look_up(path, old) if kind == "name" else current[entry]
        except (ImportError, AttributeError, KeyError) as error:
            found.append(f"{entry}: is gone" + (f" ({error})" if kind == "name" else ""))
        else:
            found += [f"{entry}: {problem}" for problem in detail_breaks(old, new)]
    return found


def look_up(path, old):
    module, _, qualified = path.partition(":")
    name, _, member = qualified.partition(".")
    found = import_module(module)
    if name:
        found = getattr(found, name)
    if member:
        return member_detail(found, member)
    return parameters(found) if old else ""


def detail_breaks(old, new):
    if old.startswith("("):
        if not new.startswith("("):
            return ["can no longer be called"]
        return [f"{problem}: was {old}, is {new}" for problem in parameter_breaks(parse(old), parse(new))]
    if new.startswith("("):
        return ["has become a method"]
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


def parameters(target, skip=0):
    if not callable(target):
        return ""
    if isinstance(target, Task):
        target = target.run
    if inspect.isclass(target) and inspect.ismethoddescriptor(target.__init__):
        if issubclass(target, BaseException):
            # Built-in exceptions have no signature, and are raised bare or with a message.
            return "(message=..., /)"
        if target.__new__ is object.__new__:
            return "()"
    found = list(inspect.signature(target).parameters.values())[skip:]
    return spell((one.name, one.kind, one.default is not one.empty) for one in found)


def spell(triples):
    found = [
        Parameter(name, kind, default=... if optional else Parameter.empty)
        for name, kind, optional in triples
    ]
    return str(inspect.Signature(found)).replace("=Ellipsis", "=...")


def parse(spelled):
    return list(inspect.signature(eval(f"lambda {spelled[1:-1]}: None")).parameters.values())


# Python names


def modules():
    for package in map(import_module, PACKAGES):
        yield package
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if "migrations" not in found.name.split("."):
                yield import_module(found.name)


def names():
    for module in modules():
        yield f"name {module.__name__}", ""
        defined = set(defined_names(module))
        # Not by `getattr`: an earlier release's path makes up an `__all__` of everything that it can reach.
        for name in filter(is_public, defined.union(vars(module).get("__all__", ()))):
            value, entry = getattr(module, name), f"name {module.__name__}:{name}"
            if not isinstance(value, logging.Logger | TypeVar):
                yield entry, parameters(value) if has_own_parameters(value) else ""
            if name in defined and inspect.isclass(value):
                for member in filter(is_public, members(value)):
                    yield f"{entry}.{member}", member_detail(value, member)


def syntax(module):
    return ast.parse(Path(module.__file__).read_bytes())


def defined_names(module):
    for statement in syntax(module).body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            for target in getattr(statement, "targets", None) or [statement.target]:
                yield from (one.id for one in getattr(target, "elts", [target]) if isinstance(one, ast.Name))


def is_public(name):
    return not name.startswith("_") or name in ("__version__", "__call__")


def is_ours(value):
    return getattr(value, "__module__", "").partition(".")[0] in PACKAGES


def has_own_parameters(value):
    """A constructor that comes from a library changes with that library's version, and is left out."""
    if not inspect.isclass(value):
        return isinstance(value, Task) or (callable(value) and inspect.isfunction(inspect.unwrap(value)))
    if issubclass(value, Enum) or getattr(value, "_is_protocol", False):
        return False
    maker = next(base for base in value.__mro__ if {"__init__", "__new__"} & vars(base).keys())
    is_plain_error = maker.__module__ == "builtins" and issubclass(maker, BaseException)
    return is_ours(maker) or maker is object or is_plain_error


def members(cls):
    for base in filter(is_ours, cls.__mro__):
        yield from inspect.get_annotations(base)
        for name, value in vars(base).items():
            if name.isupper() or isinstance(value, PROPERTIES) or (is_method(value) and is_ours(value)):
                yield name
    if issubclass(cls, Enum):
        yield from cls.__members__
    if issubclass(cls, Model):
        for field in cls._meta.get_fields():
            yield field.get_accessor_name() if hasattr(field, "get_accessor_name") else field.name


def is_method(value):
    return isinstance(value, classmethod | staticmethod) or inspect.isfunction(value)


def member_detail(cls, name):
    # A dataclass's field with no default is no attribute of the class.
    if any(name in inspect.get_annotations(base) for base in cls.__mro__):
        return ""
    value = inspect.getattr_static(cls, name)
    return parameters(getattr(cls, name), skip=inspect.isfunction(value)) if is_method(value) else ""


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
    for module in modules():
        calls = (node for node in ast.walk(syntax(module)) if isinstance(node, ast.Call) and node.args)
        for first in (call.args[0] for call in calls):
            if isinstance(first, ast.Constant) and re.fullmatch(r"MAILFILTER_\w+", str(first.value)):
                yield f"setting {first.value}", ""


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    write(describe(), Path(__file__).parent / import_module("mailfilter").__version__ / "interface.txt")
