"""The Celery application. Every entry point imports this module first, so it also names the settings."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

app = Celery("mailfilter", include=["mailfilter.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
