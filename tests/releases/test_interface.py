"""Every release's commands, flags, tasks, routes and settings keep working.

Mend a failure in the code, never in the list.
"""

from pathlib import Path

import pytest
from django.core.management import BaseCommand
from django.urls import path, re_path
from rest_framework.views import APIView

from tests.releases import interface

RELEASES = Path(__file__).parent


@pytest.mark.parametrize("release", sorted(folder.name for folder in RELEASES.glob("[0-9]*")))
def test_everything_that_a_release_offered_still_works(release):
    frozen = interface.read(RELEASES / release / "interface.txt")
    kinds = {entry.split()[0] for entry in frozen}
    assert kinds == {"argument", "command", "route", "setting", "task"}
    found = interface.breaks(frozen, interface.describe())
    assert not found, "\n".join(found)


def compare(old, new):
    return "\n".join(interface.breaks(dict(old), dict(new)))


@pytest.mark.parametrize("new", ["(a, b=..., d=..., *, c=...)", "(a=..., b=..., c=..., **more)"])
def test_parameters_may_be_added_or_relaxed(new):
    assert not compare({"task t": "(a, b=..., *, c=...)"}, {"task t": new})


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("(a, b)", "(a, c)", "parameter b is gone"),
        ("(a, b)", "(b, a)", "parameter a has moved"),
        ("(a=...)", "(b=..., a=...)", "parameter a has moved"),
        ("(*rest)", "(a=..., *rest)", "parameter rest has moved"),
        ("(a, /)", "(*, a)", "parameter a is gone"),
        ("(**more)", "()", "parameter more is gone"),
        ("(a)", "(*, a)", "parameter a is now keyword-only"),
        ("(a)", "(a, /)", "parameter a is now positional-only"),
        ("(a=...)", "(a)", "parameter a is now required"),
        ("(a)", "(a, *, b)", "new parameter b is required"),
    ],
)
def test_a_change_of_parameters_that_breaks_a_call_is_named(old, new, problem):
    assert f"task t: {problem}" in compare({"task t": old}, {"task t": new})


def command(flag, **options):
    instance = BaseCommand()
    instance.add_arguments = lambda parser: parser.add_argument(flag, **options)
    return interface.command("run", instance)


def test_a_flag_may_take_more_but_not_less():
    old = dict(command("--label", choices=["ham", "spam"]))
    assert not compare(old, command("--label", nargs="?"))
    assert "argument run --label: is gone" in compare(old, command("--class", dest="label"))
    assert "no longer takes =ham" in compare(old, command("--label", choices=["spam"]))
    assert "no longer takes one" in compare(old, command("--label", action="store_true"))
    assert "label is now required" in compare(old, command("--label", required=True))


class Reads(APIView):
    def get(self, request): ...


class Writes(Reads):
    def post(self, request): ...


def route(pattern, view, name, kind=path):
    return interface.routes([kind(pattern, view.as_view(), name=name)])


def test_a_route_keeps_its_pattern_name_and_methods():
    old = dict(route("rules/", Writes, "rules"))
    assert compare(old, route("rule/", Writes, "rules")) == "route /rules/ rules: is gone"
    assert compare(old, route("rules/", Writes, "rule")) == "route /rules/ rules: is gone"
    assert compare(old, route("rules/", Reads, "rules")) == "route /rules/ rules: no longer takes POST"


def test_a_route_may_gain_places_and_methods():
    old = route("(?P<place>inbox|spam)/", Reads, "list", re_path)
    assert not compare(old, route("(?P<place>inbox|sent|spam)/", Writes, "list", re_path))
