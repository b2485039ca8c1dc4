import pytest
from django.test import Client
from django.utils import timezone

from mailfilter.triage.accounts.api_tokens import issue_token
from tests.api.client import ApiClient, error_of


def get_model(authorization):
    return ApiClient(Client()).send("GET", "model/", authorization=authorization)


@pytest.mark.parametrize(
    ("authorization", "code"),
    [
        ("", "not_authenticated"),
        ("Bearer", "not_authenticated"),
        ("Basic b3duZXI6b3duZXIncyBwYXNzd29yZA==", "not_authenticated"),
        ("Bearer mf_wrong", "invalid_token"),
        ("Bearer \xff two words", "invalid_token"),
    ],
)
def test_without_a_good_token_the_reply_asks_for_one(owner, authorization, code):
    response = get_model(authorization)
    assert error_of(response) == (401, code)
    assert response["WWW-Authenticate"].startswith("Bearer ")


def test_the_scheme_may_have_any_case_and_spacing(owner):
    assert get_model(f"bearer  {issue_token(owner, 'phone')} ").status_code == 200


def test_a_session_is_not_a_token(client, owner):
    client.force_login(owner)
    assert client.get("/api/v1/messages/").status_code == 401


def test_a_disabled_users_token_is_refused(api, owner):
    owner.is_active = False
    owner.save()
    assert error_of(api.send("GET", "model/")) == (401, "invalid_token")


def test_the_list_tells_tokens_apart_without_their_secrets(api, owner):
    secret = issue_token(owner, "phone")
    phone, current = api.get("tokens/")["results"]
    assert (phone["name"], phone["is_current"], current["is_current"]) == ("phone", False, True)
    assert secret.startswith(phone["prefix"])
    assert secret not in str(phone)


def test_a_revoked_token_stops_working_and_the_others_go_on(api, owner):
    secret = issue_token(owner, "phone")
    assert get_model(f"Bearer {secret}").status_code == 200
    assert api.send("DELETE", f"tokens/{api.get('tokens/')['results'][0]['id']}/").status_code == 204
    assert get_model(f"Bearer {secret}").status_code == 401
    assert [token["name"] for token in api.get("tokens/")["results"]] == ["test"]


def test_a_token_works_until_it_expires(owner):
    authorization = f"Bearer {issue_token(owner, 'widget', 'read', days=1)}"
    me = ApiClient(Client()).send("GET", "me/", authorization=authorization).json()
    assert (me["username"], me["token"]["scopes"]) == ("owner", ["classify", "read"])
    owner.api_tokens.update(expires_at=timezone.now())
    assert error_of(get_model(authorization)) == (401, "invalid_token")


def test_only_named_origins_may_call_and_only_the_api(client, settings, db):
    def allowed(origin, path="/api/v1/messages/"):
        reply = client.options(path, headers={"Origin": origin, "Access-Control-Request-Method": "GET"})
        return reply.get("Access-Control-Allow-Origin") == origin

    assert not allowed("https://app.example")
    settings.CORS_ALLOWED_ORIGINS = ["https://app.example"]
    assert allowed("https://app.example")
    assert not allowed("https://other.example") and not allowed("https://app.example", "/login/")
