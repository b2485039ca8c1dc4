import pytest
from django.test import Client

from mailfilter.triage.accounts.api_tokens import issue_token
from tests.api.client import ApiClient
from tests.support.mail import deliver, spam_mail


@pytest.fixture
def api(owner):
    return ApiClient(Client(headers={"Authorization": f"Bearer {issue_token(owner, 'test')}"}))


@pytest.fixture
def message(owner):
    return deliver(owner, spam_mail())
