"""The whole loop through an installed command. `.ci/try-wheel` runs this; `make test` does not."""

import os
import re
import urllib.request

from tests.support.mail import ham_mail, spam_mail
from tests.support.site import Site


def test_it_serves_pages_files_and_translations_and_learns(tmp_path):
    site = Site(tmp_path)
    site.program, site.cwd = [os.environ["MAILFILTER_PROGRAM"]], tmp_path
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.addheaders = [("Accept-Language", "ja")]
    with site:
        page = opener.open(site.setup_link()).read().decode()
        assert "最初のアカウントを作成" in page
        files = re.findall(
            r'"(/static/[^"#]+)', page + opener.open(f"{site.url}/api/v1/docs/").read().decode()
        )
        assert len(files) > 5 and all(opener.open(site.url + path).read() for path in files)

        user = site.add_user()
        for number in range(6):
            user.post_mail(spam_mail(number), "spam")
            user.post_mail(ham_mail(number), "ham")
        user.wait_until_learned()
        assert [user.post_mail(make(9))["verdict"] for make in (spam_mail, ham_mail)] == ["spam", "ham"]
        site.python("from mailfilter.triage.transfer.samples import *; add_samples(User.objects.get())")
        assert len(user.get("messages/?limit=500")["results"]) == 94
