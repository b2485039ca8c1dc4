"""What the OpenAPI generator cannot see for itself: the token, and the errors that routes share."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from .authentication import BearerAuthentication, scope_needed
from .errors import ErrorSerializer


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "`mailfilter apitoken USER` prints one."}


class SchemaWithErrors(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        takes = {parameter["in"] for parameter in operation.get("parameters", [])}
        errors = {
            "401": "The token is missing, unknown, expired or revoked.",
            "403": f"The token lacks the scope `{scope_needed(self.view, self.method)}`.",
        }
        if "requestBody" in operation:
            operation["requestBody"]["required"] = True
            errors["413"] = "The body is past a limit, which `detail` names."
        if "requestBody" in operation or "query" in takes:
            errors["400"] = "The request is not valid; `detail` says why."
        if "path" in takes:
            errors["404"] = "You have nothing with this id."
        content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
        for status, description in sorted(errors.items()):
            operation["responses"].setdefault(status, {"description": description, "content": content})
        return operation
