"""A site that serves with every door open, and what its processes use."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil  # type: ignore[import-untyped]

from tests.support.doors import OpenSite
from tests.support.site import SiteUser

from .sites import scratch_folder


@contextmanager
def serving(**environment: str) -> Iterator[SiteUser]:
    """The only user of a new site."""
    with scratch_folder() as scratch:
        site = OpenSite(scratch, **environment)
        site.run("migrate")
        site.python("User.objects.create_user('owner')")
        token = site.run("apitoken", "owner").stdout.split()[-1]
        with site:
            yield SiteUser(site, "owner", token)


def processes_of(user: SiteUser) -> list[psutil.Process]:
    return [psutil.Process(user.site.process.pid), *user.site.children()]


def proportional_megabytes(processes: list[psutil.Process]) -> float:
    return float(sum(process.memory_full_info().pss for process in processes) / 1e6)


def resident_megabytes(processes: list[psutil.Process]) -> float:
    return float(sum(process.memory_info().rss for process in processes) / 1e6)


def processor_seconds(processes: list[psutil.Process]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))
