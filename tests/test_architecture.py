"""Imports run one way: doors, then triage, then the models and the packages that know no Django."""

import ast
from importlib.util import resolve_name

import pytest

from mailfilter import moved
from tests.support.site import ROOT

DOORS = {"admin", "api", "dashboard", "gateways", "management", "tasks", "web"}
SUBJECTS = ["core", "classifier", "mailbox", "accounts", "transfer", "sync", "operations"]
WITHOUT_DJANGO = {"bayes", "evaluation", "imap", "mail", "policy"}


def imports_of(part):
    package = ROOT / "mailfilter"
    for path in [*(package / part).rglob("*.py"), *package.glob(f"{part}.py")]:
        parent = ".".join(path.relative_to(ROOT).parts[:-1])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), parent)
                yield from (f"{module}.{alias.name}" for alias in node.names)


def parts_used_by(part):
    return {name.split(".")[1] for name in imports_of(part) if name.startswith("mailfilter.")} - {part}


@pytest.mark.parametrize("door", sorted(DOORS))
def test_a_door_imports_no_other_except_to_start_the_gateways(door):
    assert parts_used_by(door) & DOORS == ({"gateways"} if door == "management" else set())


@pytest.mark.parametrize(
    ("part", "above"), [("triage", DOORS | {"downloads"}), ("backups", DOORS), ("models", DOORS | {"triage"})]
)
def test_a_layer_imports_nothing_above_it(part, above):
    assert parts_used_by(part) and not parts_used_by(part) & above


@pytest.mark.parametrize("part", sorted(WITHOUT_DJANGO))
def test_these_are_usable_without_django(part):
    assert parts_used_by(part) <= WITHOUT_DJANGO
    assert not [name for name in imports_of(part) if name.startswith("django")]


def test_the_app_never_imports_the_project():
    assert not [name for name in imports_of("") if "config" in name.split(".")[:2]]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_package_of_use_cases_imports_only_those_before_it(subject):
    used = {
        name.split(".")[2]
        for name in imports_of(f"triage/{subject}")
        if name.startswith("mailfilter.triage.")
    }
    assert used <= set(SUBJECTS[: SUBJECTS.index(subject) + 1])


def test_every_use_case_is_in_one_of_those_packages():
    entries = {path.stem for path in (ROOT / "mailfilter/triage").iterdir()}
    assert entries - {"__init__", "__pycache__"} == set(SUBJECTS)


def test_no_use_case_speaks_http():
    assert not [name for name in imports_of("triage") if name.startswith(("django.http", "rest_framework"))]


def test_the_app_itself_uses_no_old_path():
    paths = {f"mailfilter.{name}": ROOT / "mailfilter" / name.replace(".", "/") for name in moved.MODULES}
    gone = {
        name for name, path in paths.items() if not path.is_dir() and not path.with_suffix(".py").exists()
    }
    assert gone and not [name for name in imports_of("") if {name, name.rpartition(".")[0]} & gone]
