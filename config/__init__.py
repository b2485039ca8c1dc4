"""The Django project. It is `config` in a checkout and `mailfilter.config` once installed."""

from .celery import app as celery_app

__all__ = ["celery_app"]
