"""Imports run one way: doors, then triage, then the models and the packages that know no Django."""

import ast
from importlib.util import resolve_name

import pytest

from tests.support.site import ROOT

DOORS = {"admin", "api", "dashboard", "gateways", "management", "tasks", "web"}
SUBJECTS = ["core", "classifier", "mailbox", "accounts", "transfer", "sync", "operations"]
WITHOUT_DJANGO = {"bayes", "evaluation", "imap", "mail", "networks", "policy", "senders"}

WRITES = {"save", "save_base", "save_m2m", "create", "update", "delete", "get_or_create", "update_or_create"}
WRITES |= {"bulk_create", "bulk_update", "create_user", "create_superuser"}
WRITES |= {"add", "set", "remove", "clear"}
WRITES |= {f"a{name}" for name in WRITES} | {"atomic", "select_for_update", "execute", "executemany"}
# Syntax cannot tell a dict or a set from a related manager, so what only looks like a write is named.
NOT_WRITES = {
    ("gateways/imap/running.py", "cursor.execute"),  # an advisory lock
    ("gateways/lmtp/server.py", "self._open.add"),
    ("gateways/spamd/server.py", "clients.add"),
    ("gateways/spamd/server.py", "clients.remove"),
    ("management/commands/evaluate.py", "line.clear"),
    ("management/commands/evaluate.py", "taken.add"),
    ("management/commands/import_mail.py", "line.clear"),
    ("management/forking.py", "os.environ.update"),
    ("web/lab/curves.py", "axes.set"),
    ("web/lab/plane.py", "axes.set"),
    ("web/views/accounts.py", "form.save"),  # with commit=False
}
# Django's own form is the use case for changing one's password.
LEFT_TO_DJANGO = {("web/settings/password.py", "form.save")}
PACKAGE = ROOT / "mailfilter"


def files_of(part):
    return [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]


def writes_in(source):
    """Methods that write, whether they are called, passed on or used as decorators."""
    nodes = list(ast.walk(ast.parse(source)))
    methods = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr in WRITES]
    # In `path("…", rules.delete)` it is a view.
    routes = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "path"]
    views = [argument for route in routes for argument in route.args]
    return {ast.unparse(node) for node in methods if node not in views}


def imports_of(part):
    for path in files_of(part):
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


def test_no_door_writes_to_a_model():
    found = {
        (path.relative_to(PACKAGE).as_posix(), write)
        for door in DOORS
        for path in files_of(door)
        for write in writes_in(path.read_text(encoding="utf-8"))
    }
    assert found - NOT_WRITES == LEFT_TO_DJANGO


@pytest.mark.parametrize("door", sorted(DOORS))
def test_no_door_opens_a_transaction(door):
    imports = list(imports_of(door))
    assert imports and not [name for name in imports if name.startswith("django.db.transaction")]


@pytest.mark.parametrize(
    "source",
    ["row.save()", "rows(ids).update(a=1)", "user.groups.add(one)", "partial(row.delete)", "row.asave()"],
)
def test_a_write_is_recognised(source):
    assert writes_in(source)


@pytest.mark.parametrize(
    ("part", "above"),
    [
        ("pages", DOORS),
        ("triage", DOORS | {"downloads", "pages"}),
        ("backups", DOORS),
        ("models", DOORS | {"triage"}),
    ],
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
