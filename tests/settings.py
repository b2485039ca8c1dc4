"""The product's settings, on a data folder of the test run's own."""

import atexit
import os
import shutil
import tempfile

os.environ["MAILFILTER_DATA_DIR"] = tempfile.mkdtemp(prefix="mailfilter-tests-")
os.environ.pop("REDIS_URL", None)
atexit.register(shutil.rmtree, os.environ["MAILFILTER_DATA_DIR"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
