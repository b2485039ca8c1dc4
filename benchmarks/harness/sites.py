"""mailfilter as it is installed: real commands and servers, on a data folder that is thrown away."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from tests.support.site import Site, SiteUser

from .corpora import Corpus


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="mailfilter-bench-") as folder:
        yield Path(folder)


def new_user(scratch: Path) -> SiteUser:
    """The only user of a new site, which is not yet serving."""
    site = Site(Path(mkdtemp(dir=scratch)))
    site.run("migrate")
    user: SiteUser = site.add_user()
    return user


def trained_user(scratch: Path, corpus: Corpus) -> SiteUser:
    user = new_user(scratch)
    user.site.run("import_mail", user.name, "--index", corpus.index)
    return user


def copy_of(user: SiteUser) -> SiteUser:
    """The same user on a copy of their site, which must be stopped."""
    folder = Path(mkdtemp(dir=user.site.folder.parent))
    shutil.copytree(user.site.folder, folder, dirs_exist_ok=True)
    return SiteUser(Site(folder), user.name, user.token)
