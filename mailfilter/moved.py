"""Where released names have gone. Programs that import them by their old paths are led there."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_PREFIX = "mailfilter."

MODULES: dict[str, list[str]] = {
    "dashboard.users": ["dashboard.users.views", "pages.paging"],
    "dashboard.users_deeds": ["dashboard.users.confirming"],
    "dashboard.users_forms": ["dashboard.users.forms"],
    "dashboard.users_pages": ["dashboard.users.pages", "dashboard.pages"],
    "dashboard.users_urls": ["dashboard.users.urls"],
    "gateways.imap.pulling": ["gateways.imap.fetching"],
    "imap.addresses": ["networks"],
    "mail.mailboxes.zips": ["mail.mailboxes.members"],
    "models.search": ["retired"],
    "triage.accounting": ["triage.mailbox.storage"],
    "triage.api_tokens": ["triage.accounts.api_tokens"],
    "triage.auditing": ["triage.classifier.auditing"],
    "triage.batches": ["triage.core.batches"],
    "triage.change_feed": ["triage.mailbox.change_feed"],
    "triage.changes": ["triage.core.locks", "triage.classifier.learning"],
    "triage.classifying": ["triage.classifier.classifying", "retired"],
    "triage.closing": ["triage.accounts.closing", "retired"],
    "triage.copies": ["triage.sync.copies"],
    "triage.correcting": ["triage.mailbox.correcting", "triage.mailbox.undoing"],
    "triage.counts": ["triage.classifier.counts", "triage.core.locks"],
    "triage.deleting": ["triage.mailbox.deleting", "triage.transfer.removing"],
    "triage.disputing": ["triage.classifier.second_look"],
    "triage.downloading": ["downloads"],
    "triage.errors": ["triage.core.errors"],
    "triage.explaining": ["triage.classifier.explaining"],
    "triage.exporting": ["triage.transfer.exporting"],
    "triage.filing": ["triage.classifier.filing"],
    "triage.first_admin": ["triage.accounts.first_admin"],
    "triage.first_sync": ["triage.sync.first_sync"],
    "triage.folders": ["triage.mailbox.folders"],
    "triage.health": ["triage.operations.health"],
    "triage.importing": ["triage.transfer.importing"],
    "triage.jobs": ["triage.core.jobs", "triage.classifier.learning"],
    "triage.judging": ["triage.classifier.judging"],
    "triage.lab": ["triage.classifier.lab", "retired"],
    "triage.learning": ["triage.classifier.learning", "retired"],
    "triage.listing": ["triage.mailbox.listing"],
    "triage.mail_accounts": ["triage.sync.mail_accounts", "triage.sync.remote_folders"],
    "triage.mirroring": ["triage.sync.mirroring", "retired"],
    "triage.ordering": ["triage.mailbox.ordering"],
    "triage.outgoing": ["triage.sync.outgoing"],
    "triage.passwords": ["triage.sync.passwords"],
    "triage.preferences": ["triage.accounts.preferences"],
    "triage.queue": ["triage.core.queue", "retired"],
    "triage.reading": ["triage.classifier.reading"],
    "triage.rebuilding": ["triage.classifier.rebuilding"],
    "triage.receiving": ["triage.mailbox.receiving"],
    "triage.recipients": ["triage.accounts.recipients"],
    "triage.rejudging": ["triage.mailbox.rejudging"],
    "triage.resetting": ["triage.classifier.resetting"],
    "triage.routing": ["triage.mailbox.routing"],
    "triage.rules": ["triage.mailbox.rules", "triage.classifier.rulings"],
    "triage.samples": ["triage.transfer.samples"],
    "triage.searching": ["triage.mailbox.searching"],
    "triage.staffing": ["triage.accounts.staffing"],
    "triage.standing": ["triage.mailbox.standing"],
    "triage.statistics": ["triage.operations.statistics"],
    "triage.status": ["triage.classifier.status"],
    "triage.sweeping": ["triage.operations.sweeping"],
    "triage.takeout": ["triage.transfer.takeout"],
    "triage.tidying": ["triage.operations.tidying"],
    "triage.tracing": ["triage.classifier.tracing", "triage.mailbox.undoing"],
    "triage.trainer": ["triage.classifier.trainer"],
    "triage.uploads": ["triage.transfer.uploads", "triage.transfer.removing", "triage.core.jobs", "retired"],
    "triage.vocabulary": ["triage.classifier.vocabulary"],
    "web.explanation.naming": ["triage.classifier.breakdown.naming"],
    "web.explanation.waterfall": ["retired"],
    "web.refusals": ["retired"],
    "web.settings.pages": ["pages.forms", "pages.paging"],
}
"""Each released module, and those that now hold its names. It may itself live on, with fewer."""

NAMES = {
    "DEEDS": "CONFIRMATIONS",
    "Deed": "Confirmation",
    "Reasoned": "Classification",
    "Sighting": "FetchedMessage",
    "begin_change": "lock_mail",
    "deeds_to_tell": "actions_to_tell",
}
PARAMETERS = {"fetched": "sighting", "fetched_messages": "sightings"}
"""Today's name, and the one by which an old path takes it."""


class _OldPaths:
    """The import system's finder for the modules in the table."""

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX) or name.removeprefix(_PREFIX) not in MODULES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, living: Any) -> None:
        self._living = living

    def __getattr__(self, name: str) -> Any:
        return getattr(self._living, name)

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._living:
            self._living.exec_module(module)
        vars(module)["__getattr__"] = functools.partial(_look_up, module)


def install() -> None:
    sys.meta_path.insert(0, _OldPaths())


def _look_up(module: ModuleType, name: str) -> Any:
    paths = MODULES[module.__name__.removeprefix(_PREFIX)]
    homes = (vars(import_module(_PREFIX + path)) for path in paths)
    if name == "__all__":
        names = {one for home in [vars(module), *homes] for one in home if not one.startswith("_")}
        return sorted(names | {old for old, new in NAMES.items() if new in names})
    # A package is asked for a submodule before that is imported.
    is_submodule = "__path__" in vars(module) and PathFinder.find_spec(name, module.__path__)
    if not name.startswith("_") and not is_submodule:
        today = NAMES.get(name, name)
        for home in homes:
            if today in home:
                found = home[today]
                return _with_old_parameters(found) if inspect.isfunction(found) else found
    raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")


@functools.cache
def _with_old_parameters(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    today = {PARAMETERS[name]: name for name in signature.parameters if name in PARAMETERS}
    if not today:
        return function

    @functools.wraps(function)
    def renaming(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **{today.get(name, name): value for name, value in named.items()})

    old = [one.replace(name=PARAMETERS.get(name, name)) for name, one in signature.parameters.items()]
    vars(renaming)["__signature__"] = signature.replace(parameters=old)
    return renaming
