import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.mail import ham_mail, make_mail, spam_mail
from tests.support.services import require, wait_for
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


def test_the_walk_through_prints_what_the_manual_says(site, tmp_path):
    require("curl")
    require("jq")
    user = site.add_user(uses_starter=True)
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


def test_more_clients_wait_than_there_are_threads_and_a_change_answers_them(site, user):
    revoked = site.add_user()
    cursor = user.get("changes/?cursor=now")["cursor"]
    with ThreadPoolExecutor(9) as clients:
        route = f"changes/?wait=50&cursor={cursor}"
        waiting = [clients.submit(user.get, route) for _ in range(8)]
        shut_out = clients.submit(revoked.api, "GET", route)
        assert user.get(f"changes/?wait=1&cursor={cursor}")["cursor"] == cursor
        assert not any(one.done() for one in waiting)
        user.api("POST", "rules/", {"effect": "block", "scope": "domain", "value": "x.example"})
        assert [len(one.result(20)["rules"]) for one in waiting] == [1] * 8
        site.python(
            "from mailfilter.triage.mailbox.folders import create_folder\n"
            f"user = User.objects.get(username={revoked.name!r})\n"
            "user.api_tokens.all().delete(); create_folder(user, 'Private')"
        )
        assert shut_out.result(20)[0] == 401


def test_the_first_client_prints_what_its_guide_says(site):
    guide = (ROOT / "docs" / "guide-api.md").read_text(encoding="utf-8")
    client, shown = (
        re.search(f"^```{kind}\n(.*?)^```", guide, re.S | re.M)[1] for kind in ("python", "text")
    )
    user = site.add_user(uses_starter=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", client],
        env=os.environ | {"API": f"{site.url}/api/v1", "TOKEN": user.token, "no_proxy": "127.0.0.1"},
        encoding="utf-8",
        timeout=60,
    )
    assert re.fullmatch(re.escape(shown).replace("…", ".+"), printed)
    [message] = wait_for(lambda: user.get("messages/?place=spam")["results"])
    assert message["label"] is None
