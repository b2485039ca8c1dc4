import os
import signal

import psutil
import redis

from tests.support.mail import spam_mail
from tests.support.redis import Redis
from tests.support.services import wait_for
from tests.support.site import Site


def learns(user, number):
    version = user.get("model/")["version"]
    user.post_mail(spam_mail(number), label="spam")
    user.wait_until_learned()
    return user.get("model/")["version"] > version


def have_ended(processes):
    return not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in processes)


def test_serve_restarts_a_dead_worker_and_stops_everything_on_sigterm(tmp_path):
    with Site(tmp_path) as site:
        assert site.setup_link().startswith(site.url)
        user = site.add_user()
        assert learns(user, 1)
        os.kill(site.child("learning").pid, signal.SIGKILL)
        assert learns(user, 2)
        children = site.children()
        assert site.stop() == 0
        assert have_ended(children)


def test_the_same_tasks_run_on_redis_and_children_end_with_a_killed_serve(tmp_path):
    with Redis(tmp_path) as broker, Site(tmp_path, REDIS_URL=broker.url) as site:
        assert learns(site.add_user(), 1)
        assert redis.Redis(port=broker.port).info("commandstats")["cmdstat_lpush"]["calls"]
        assert not (tmp_path / "data" / "queue").exists()
        children = site.children()
        site.process.kill()
        wait_for(lambda: have_ended(children))


def test_a_port_in_use_is_named(site):
    result = site.run("serve", "--port", site.port, check=False)
    assert result.returncode == 1 and f"port {site.port}" in result.stderr


def test_the_processes_share_what_they_import(site):
    memory = site.child("imap").memory_full_info()
    assert memory.uss < memory.rss / 2


def test_temporary_files_are_in_the_data_folder_and_an_abandoned_upload_is_removed(tmp_path):
    site = Site(tmp_path, TMPDIR="")
    site.run("migrate")
    code = (
        "import os\n"
        "from django.core.files.uploadedfile import TemporaryUploadedFile\n"
        "from mailfilter.triage.operations.tidying import tidy\n"
        "old, new = (TemporaryUploadedFile('mail.mbox', '', 0, '') for _ in range(2))\n"
        "os.utime(old.file.name, (0, 0)); tidy()\n"
        "print(os.path.dirname(new.file.name), *(os.path.exists(one.file.name) for one in (old, new)))"
    )
    assert site.python(code) == f"{tmp_path / 'data'} False True"
