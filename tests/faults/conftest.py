import pytest

from tests.support.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Not the shared one, since these tests harm it."""
    with Site(tmp_path_factory.mktemp("faults")) as running:
        yield running
        assert "locked" not in running.log.read_text()
