"""The Django project. It is `config` in a checkout and `mailfilter.config` once installed."""

import os

# Every entry point passes through here: the command line, WSGI and `celery -A config`.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__name__}.settings")
