import json
import os
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.mail import ham_mail, make_mail, spam_mail
from tests.support.services import require
from tests.support.site import ROOT


@pytest.fixture
def user(site):
    return site.add_user()


def test_a_chunked_post_arrives_whole(site, user):
    raw = make_mail("分割", "本文です。\n" * 20_000)
    chunks = (raw[start : start + 1000] for start in range(0, len(raw), 1000))
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=60)) as connection:
        connection.request("POST", "/api/v1/messages/", chunks, {"Authorization": f"Bearer {user.token}"})
        response = connection.getresponse()
        message = json.load(response)
    assert (response.status, message["subject"], message["size"]) == (201, "分割", len(raw))


def test_the_worker_learns_a_correction_and_unlearns_it(user):
    def score_of_similar_mail():
        user.wait_until_learned()
        return user.api("POST", "classify/", spam_mail(2))[1]["log_odds"]

    user.post_mail(ham_mail(), "ham")
    before, version = score_of_similar_mail(), user.get("model/")["version"]
    message = user.post_mail(spam_mail(1), "spam")
    assert score_of_similar_mail() > before
    assert user.get("model/")["version"] > version
    assert user.api("DELETE", f"messages/{message['id']}/feedback/")[0] == 202
    assert score_of_similar_mail() == pytest.approx(before)


def test_the_walk_through_prints_what_the_manual_says(site, user, tmp_path):
    require("curl")
    require("jq")
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"^```sh\n(.*?)^```", manual, re.S | re.M))
    result = subprocess.run(
        [require("bash"), "-euo", "pipefail", "-c", script],
        env=os.environ | {"API": f"{site.url}/api/v1", "TOKEN": user.token, "no_proxy": "127.0.0.1"},
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == re.findall(r"^# (.*)", script, re.M) != []
