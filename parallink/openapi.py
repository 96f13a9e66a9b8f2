"""Teaches drf-spectacular to describe msgspec structs."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from django.http import HttpRequest, JsonResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, extend_schema

from parallink.api import Error

F = TypeVar("F", bound=Callable[..., Any])
REFERENCE = "#/components/schemas/{name}"


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [self.view.tag]


class StructExtension(OpenApiSerializerExtension):
    target_class = msgspec.Struct
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return str(self.target.__name__)

    def get_identity(self, auto_schema: AutoSchema, direction: str) -> str:
        return self.get_name(auto_schema, direction)

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        _, components = msgspec.json.schema_components([self.target], ref_template=REFERENCE)
        for name, schema in components.items():
            auto_schema.registry.register_on_missing(
                ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, object=name)
            )
        return components[self.get_name(auto_schema, direction)]


class TokenExtension(OpenApiAuthenticationExtension):
    target_class = "parallink.accounts.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


@cache
def _document() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


def document(request: HttpRequest) -> JsonResponse:
    return JsonResponse(_document())


def upload_of(options: type, **further: object) -> dict[str, object]:
    """The body of a request that sends files with a struct's fields."""
    fields = msgspec.json.schema_components([options])[1][options.__name__]["properties"]
    files = {"type": "array", "items": {"type": "string", "format": "binary"}}
    return {"multipart/form-data": {"type": "object", "properties": {"files": files, **further, **fields}}}


def documented(
    name: str, *, body: Any = None, query: type | None = None, returns: Any = None, status: int = 200
) -> Callable[[F], F]:
    """Describe an endpoint by its structs. Its docstring becomes the description."""
    parameters = []
    if query:
        schema = msgspec.json.schema_components([query])[1][query.__name__]
        required = schema.get("required", ())
        parameters = [
            OpenApiParameter(key, value, required=key in required)
            for key, value in schema["properties"].items()
        ]
    return extend_schema(
        operation_id=name,
        summary=name.replace("_", " ").capitalize(),
        request=body,
        parameters=parameters,
        responses={status: returns, "4XX": Error},
    )
