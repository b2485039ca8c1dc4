import zipfile

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes {relative path: bytes} under a folder, and gives the folder."""

    def write(files, root="export"):
        for name, content in files.items():
            path = tmp_path / root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return tmp_path / root

    return write


@pytest.fixture
def pack(tmp_path):
    """Zips {relative path: bytes}, and gives the zip."""

    def pack(files, root="export", method=zipfile.ZIP_DEFLATED):
        path = tmp_path / f"{root}.zip"
        with zipfile.ZipFile(path, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    return pack


@pytest.fixture(params=["write", "pack"])
def tree(request):
    """A folder and its zip must be read alike."""
    return request.getfixturevalue(request.param)
