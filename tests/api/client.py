"""A client that holds every reply to the OpenAPI schema, so that each test checks the schema too."""

import json
import re
from functools import cache

import jsonschema

from mailfilter.api.docs import openapi_schema


class ApiClient:
    def __init__(self, client):
        self.client = client

    def send(self, method, route, body=b"", content_type=None, **headers):
        """Bytes are sent as a message, anything else as JSON."""
        if not isinstance(body, bytes):
            body, content_type = json.dumps(body), content_type or "application/json"
        response = self.client.generic(
            method,
            route if route.startswith("http") else f"/api/v1/{route}",
            body,
            "message/rfc822" if content_type is None else content_type,
            headers=headers,
        )
        check_against_schema(method, response)
        return response

    def get(self, route):
        response = self.send("GET", route)
        assert response.status_code == 200, response.content
        return response.json()


def error_of(response):
    """The status and the code, from a body that must have the shape of an error."""
    assert response.json().keys() == {"code", "detail", "fields"}
    return response.status_code, response.json()["code"]


def check_against_schema(method, response):
    path = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", response.resolver_match.route)
    schema = json_schema()
    if operation := schema["paths"].get(path, {}).get(method.lower()):
        assert str(response.status_code) in operation["responses"], response.content
        content = operation["responses"][str(response.status_code)].get("content")
        if not content:
            assert not response.content
        elif (media_type := response["Content-Type"]) == "application/json":
            described = content[media_type]["schema"] | {"components": schema["components"]}
            jsonschema.Draft7Validator(described).validate(response.json())


@cache
def json_schema():
    """The schema with `nullable` spelled as JSON Schema has it, and with undescribed fields forbidden."""

    def convert(node):
        if "properties" in node:
            node["additionalProperties"] = False
        return {"anyOf": [{"type": "null"}, node]} if node.pop("nullable", False) else node

    return json.loads(json.dumps(openapi_schema(), default=str), object_hook=convert)


def blamed(response):
    """The fields that a 400 names."""
    assert error_of(response) == (400, "invalid")
    return list(response.json()["fields"])


def ids_from(api, url):
    """Of every page of a list."""
    ids = []
    while url:
        page = api.get(url)
        assert page["results"] or not ids, "`next` led to an empty page"
        ids += [row["id"] for row in page["results"]]
        url = page["next"]
    return ids
