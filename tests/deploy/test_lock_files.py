from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def requirements(name):
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines if line[:1].isalnum()]


@pytest.mark.parametrize("name", ["requirements", "requirements-dev", "requirements-ldap"])
def test_each_requirement_is_pinned_within_its_range(name):
    pins = requirements(f"{name}.lock")
    for wanted in requirements(f"{name}.txt"):
        own = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(wanted.name)]
        versions = [one.version for pin in own for one in pin.specifier]
        assert versions and all(map(wanted.specifier.contains, versions)), f"{wanted}: run `make lock`"


def test_the_tests_run_on_the_versions_that_a_site_gets():
    assert set(requirements("requirements.lock")) <= set(requirements("requirements-dev.lock"))
