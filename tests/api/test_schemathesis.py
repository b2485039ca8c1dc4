import subprocess
import sys
from pathlib import Path

from tests.support.mail import ham_mail, spam_mail


def test_requests_made_from_the_schema_find_no_server_error(site, tmp_path):
    user = site.add_user()
    user.post_mail(spam_mail(), "spam"), user.post_mail(ham_mail(), "ham")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{site.url}/api/v1/schema/",
        "--url",
        site.url,
    ]
    command += ["--header", f"Authorization: Bearer {user.token}", "--checks", "not_a_server_error"]
    # Revoking its own token would leave the rest of the run untested.
    command += [
        "--exclude-path-regex",
        "tokens/.+",
        "--phases",
        "fuzzing",
        "--max-examples",
        "10",
        "--seed",
        "1",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0 and " passed" in result.stdout, result.stdout
