"""What the OpenAPI document says of every route. Views add the rest with `extend_schema`."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers
from rest_framework.mixins import CreateModelMixin, ListModelMixin

from evalhub.api.paging import PageQuery, build_list_schema
from evalhub.api.serializers import Body


class ErrorDetail(Body):
    message = serializers.CharField()
    code = serializers.CharField()
    field = serializers.CharField(required=False)


class Dependent(Body):
    id = serializers.CharField()
    name = serializers.CharField()


class Error(Body):
    message = serializers.CharField()
    error = serializers.CharField(help_text="The HTTP reason phrase.")
    dependents = Dependent(many=True, required=False)

    def get_fields(self) -> dict[str, Any]:
        # Declared here because serializers have an `errors` attribute of their own.
        return {**super().get_fields(), "errors": ErrorDetail(many=True)}


class ApiSchema(AutoSchema):
    """Derives a generic view's operations from its attributes."""

    view: Any

    def get_description(self) -> str:  # type: ignore[override]
        description: str = self.view.operations.get(self.method.lower(), "")
        return description or super().get_description()

    def get_override_parameters(self) -> list[Any]:
        query = self.view.get_query_class(self.method)
        return [query] if query().fields else []

    def get_request_serializer(self) -> Any:
        serializer = self.view.serializer_class
        return serializer and serializer(partial=self.method == "PUT")

    def get_response_serializers(self) -> Any:
        serializer = self.view.serializer_class
        if serializer is None or self.method == "DELETE":
            return {204: None}
        paged = issubclass(self.view.get_query_class(self.method), PageQuery)
        if self.method == "GET" and isinstance(self.view, ListModelMixin):
            return build_list_schema(serializer, paged=paged)
        is_create = self.method == "POST" and isinstance(self.view, CreateModelMixin)
        return {201 if is_create else 200: serializer}

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # lists are objects with `data`

    def _map_serializer_field(self, field: Any, *args: Any, **kwargs: Any) -> Any:
        schema = super()._map_serializer_field(field, *args, **kwargs)  # type: ignore[no-untyped-call]
        # "Anything, or null" comes out as a oneOf that null meets twice, and so fails.
        if schema and schema.get("oneOf") == [{}, {"type": "null"}]:
            del schema["oneOf"]
        return schema

    def get_operation_id(self) -> str:
        view = type(self.view).__name__.removesuffix("View")
        return f"{self.method.lower()}{view}"

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation is not None:
            roles = self.view.get_ability(self.method).value
            summary = f"Roles: {', '.join(roles)}."
            operation["description"] = f"{operation.get('description', '')}\n\n{summary}".strip()
            error_body = {
                "application/json": {"schema": self.resolve_serializer(Error, "response").ref}
            }
            operation["responses"]["4XX"] = {"description": "Refused.", "content": error_body}
            operation["responses"]["503"] = {"description": "Try again.", "content": error_body}
        return operation


class ApiKeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "evalhub.api.auth.ApiKeyAuthentication"
    name = "apiKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "X-API-Key"}
