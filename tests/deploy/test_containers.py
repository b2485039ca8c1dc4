import re

import pytest
import yaml

from config.database import database
from mailfilter.management.web_server import behind_proxy
from tests.support.site import ROOT


def test_any_database_password_reaches_postgresql_under_compose(tmp_path):
    password = "p@ss/w:rd#?%41"
    shipped = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["site"]["environment"]
    environment = {name: value.replace("${POSTGRES_PASSWORD:?}", password) for name, value in shipped.items()}
    settings = database(environment["DATABASE_URL"], tmp_path)
    assert (settings["HOST"], settings["PASSWORD"] or environment["PGPASSWORD"]) == ("postgres", password)


def test_the_images_data_folder_is_a_volume():
    default = re.search(r'else "~(/\.local/\S+)"', (ROOT / "config/settings.py").read_text())[1]
    assert f"\nVOLUME /home/mailfilter{default}\n" in (ROOT / "deploy/Dockerfile").read_text()


@pytest.mark.parametrize(
    ("proxy", "peer", "is_believed"),
    [
        ("127.0.0.1", "::ffff:127.0.0.1", True),
        ("::ffff:127.0.0.1", "127.0.0.1", True),
        ("*", "192.0.2.1", True),
        ("127.0.0.1", "::ffff:192.0.2.1", False),
        ("", "127.0.0.1", False),
    ],
)
def test_the_proxy_is_believed_however_its_address_is_written(proxy, peer, is_believed):
    request = {"REMOTE_ADDR": peer, "wsgi.url_scheme": "http", "HTTP_X_FORWARDED_PROTO": "https"}
    [seen] = behind_proxy(lambda environ, _: [environ], proxy)(request | {"SERVER_PORT": "8000"}, None)
    assert (seen["wsgi.url_scheme"] == "https") == ("HTTP_X_FORWARDED_PROTO" in seen) == is_believed
