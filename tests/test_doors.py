"""Doors leave writing to the use cases, which leave HTTP to the doors. `make lint` checks the layers."""

import ast
from importlib.util import resolve_name

import pytest

from tests.support.site import ROOT

DOORS = {"admin", "api", "gateways", "management", "tasks", "web"}

WRITES = {"save", "save_base", "save_m2m", "create", "update", "delete", "get_or_create", "update_or_create"}
WRITES |= {"bulk_create", "bulk_update", "create_user", "create_superuser"}
WRITES |= {"add", "set", "remove", "clear"}
WRITES |= {f"a{name}" for name in WRITES} | {"atomic", "select_for_update", "execute", "executemany"}
# Syntax cannot tell a dict or a set from a related manager, so what only looks like a write is named.
NOT_WRITES = {
    ("gateways/lmtp/copies.py", "wake.clear"),
    ("gateways/lmtp/copies.py", "_wake.set"),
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
    ("web/plots/boundary.py", "axes.set"),
    ("web/plots/boundary.py", "np.delete"),
    ("web/plots/evaluation.py", "axes.set"),
    ("web/plots/lab.py", "axes.set"),
    ("web/signin/passwords.py", "form.save"),  # with commit=False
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


def test_no_use_case_speaks_http():
    assert not [name for name in imports_of("triage") if name.startswith("django.http")]
