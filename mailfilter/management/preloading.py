"""What `serve` loads once, before it forks, so that its processes do not each load a copy."""

import sys
from collections.abc import Iterable
from importlib import import_module

from django.core.management import load_command_class
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from mailfilter.deciding.categories import category_model
from mailfilter.deciding.starter import starter
from mailfilter.mail.links import is_on_shared_host, is_public_suffix
from mailfilter.mail.tokens.english import english_words
from mailfilter.mail.tokens.kinds import language_tokens
from mailfilter.mail.tokens.lookalikes import ascii_twins
from mailfilter.triage.core.memory import release_memory
from mailfilter.triage.core.queue import celery_app

# Each is imported on first use, to spare the commands that never need it.
_LATE_IMPORTS = (
    "celery.app.amqp",
    "celery.apps.beat",
    "celery.apps.worker",
    "celery.backends.base",
    "celery.worker.consumer",
    "fugashi",
    "kombu.transport.virtual",
    "mailfilter.tasks",
    "tinycss2.color4",
)


def load_tables() -> None:
    """Call it early, so that imports fill the gaps it leaves. Each fork would copy the pages with gaps."""
    ascii_twins()
    english_words()
    starter()
    category_model()
    language_tokens(["the"])
    is_on_shared_host("example.com")
    is_public_suffix("com")


def leave_out_postgres_fields() -> None:
    """We use none, but REST framework imports them if it can, and with them 9 MB of psycopg."""
    sys.modules.setdefault("django.contrib.postgres", None)  # type: ignore[arg-type]


def preload(commands: Iterable[str]) -> None:
    """It must start no thread and leave nothing open, since a fork inherits neither."""
    load_tables()
    for name in commands:
        load_command_class("mailfilter", name)
    celery_app().connection().get_transport_cls()  # imports the broker's client, and does not connect
    for name in _LATE_IMPORTS:
        import_module(name)
    get_wsgi_application()
    reverse("home")
    release_memory()
