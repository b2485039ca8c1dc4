"""The Celery application."""

from celery import Celery

app = Celery("mailfilter", include=["mailfilter.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
