"""The product's settings, on a data folder of the test run's own, and on PostgreSQL if the run has one."""

import atexit
import os
import shutil
import tempfile

os.environ["MAILFILTER_DATA_DIR"] = tempfile.mkdtemp(prefix="mailfilter-tests-")
os.environ["REDIS_URL"] = ""
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["MAILFILTER_DATA_DIR"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
