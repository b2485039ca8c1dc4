import json
import zipfile

import pytest

from tests.support.mail import ham_mail, spam_mail
from tests.support.postgres import new_database
from tests.support.site import Site, SiteUser

SITE_RULE = "Rule.objects.create(effect='block', scope='domain', value='x.example')"


def everything(user):
    messages = user.get("messages/?limit=500")["results"]
    explanations = [user.get(f"messages/{message['id']}/explanation/") for message in messages]
    return (
        [(one["id"], one["label"], one["received_at"]) for one in messages],
        explanations,
        user.get("model/"),
        user.get("site-rules/"),
        [[one["id"] for one in user.get(f"messages/?q={query}")["results"]] for query in ("ref3x", "ref50x")],
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A running site on SQLite, its user, and a backup taken while it ran."""
    with Site(tmp_path_factory.mktemp("saved"), DATABASE_URL="", REDIS_URL="") as site:
        user = site.add_user()
        for number in range(6):
            user.post_mail(spam_mail(number), "spam")
            user.post_mail(ham_mail(number), "ham")
        user.api("DELETE", f"messages/{user.post_mail(ham_mail(6))['id']}/")
        user.wait_until_learned()
        site.run("shell", "-c", SITE_RULE)
        site.run("backup", site.folder / "backup.zip")
        yield user, site.folder / "backup.zip"


def test_a_backup_carries_a_site_to_postgresql_with_identical_scores(saved, postgres_url, tmp_path):
    user, archive = saved
    moved = Site(tmp_path, DATABASE_URL=new_database(postgres_url))
    moved.copy_tables()
    moved.run("restore", archive)
    with moved:
        same_user = SiteUser(moved, user.name, user.token)
        assert everything(same_user) == everything(user)
        assert (
            len(same_user.get("messages/?q=%E4%BC%9A%E8%AD%B0")["results"])
            == len(user.get("messages/?q=%E4%BC%9A%E8%AD%B0")["results"])
            > 0
        )
        # The deleted message's id is not given again.
        assert same_user.post_mail(spam_mail(99), "spam")["id"] == 14
        same_user.wait_until_learned()
        moved.run("backup", tmp_path / "again.zip")
        moved.run("restore", tmp_path / "again.zip", "--replace")
        moved.run("check_counts")


def test_a_running_site_is_replaced_only_when_asked(saved):
    user, archive = saved
    before = everything(user)
    user.post_mail(spam_mail(50))
    assert "--replace" in user.site.run("restore", archive, check=False).stderr
    user.site.run("restore", archive, "--replace")
    assert everything(user) == before
    assert archive.stat().st_mode & 0o077 == 0


def rewritten(archive, path, change):
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(name, source.read(name)))
    return path.read_bytes()


def test_a_damaged_or_newer_archive_is_refused_before_anything_changes(saved, tmp_path):
    user, archive = saved
    whole, path, before = archive.read_bytes(), tmp_path / "bad.zip", everything(user)
    with zipfile.ZipFile(archive) as opened:
        middle = opened.getinfo("tables/mailfilter_original.jsonl").header_offset + 200
        newer = json.dumps(json.loads(opened.read("manifest.json")) | {"format_version": 99})
    cases = [
        ("damaged", whole[: len(whole) // 2]),
        ("damaged", whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]),
        ("damaged", rewritten(archive, path, lambda name, data: b"" if "lesson" in name else data)),
        ("version 99", rewritten(archive, path, lambda name, data: newer if "manifest" in name else data)),
    ]
    for reason, content in cases:
        path.write_bytes(content)
        assert reason in user.site.run("restore", path, "--replace", check=False).stderr
    assert everything(user) == before
