"""The base of every API view."""

from collections.abc import Mapping
from typing import Any, ClassVar, cast

from django.db.models import Model, QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from rest_framework import exceptions
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Actor, ApiKey, Instance
from evalhub.accounts.roles import Ability
from evalhub.api.paging import ListPagination, ListQuery
from evalhub.api.serializers import Body, Query, validate_data

CLIENT_INTERFACES = ("cli", "mcp", "terraform")


class ApiView(GenericAPIView[Any]):
    """Handlers get the path's own arguments; the instance is `self.instance`.

    For standard operations, put it before one of DRF's generic views, set `queryset`,
    `serializer_class` and `operations`, and call a service in `perform_create` and the like.
    """

    http_method_names = ["get", "post", "put", "patch", "delete"]
    lookup_field, lookup_url_kwarg = "uid", "id"
    pagination_class = ListPagination
    # The methods that a generic view serves, each with its description in the OpenAPI document.
    operations: ClassVar[Mapping[str, str]] = {}
    # The query parameters of `query_method`, whose validated values are in `self.filters`.
    query_serializer_class: ClassVar[type[Query] | None] = None
    query_method: ClassVar[str] = "GET"
    # The methods whose handlers parse a body. For the others, any key in a body is unknown.
    body_methods: ClassVar[tuple[str, ...]] = ("POST", "PUT", "PATCH")
    read_ability: ClassVar[Ability] = Ability.READ
    write_ability: ClassVar[Ability] = Ability.CONFIGURE
    # For errors: the model fields whose name in the API is not just their camelCase.
    wire_names: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        if cls.operations:
            cls.http_method_names = list(cls.operations)

    def get_ability(self, method: str) -> Ability:
        return self.read_ability if method in SAFE_METHODS else self.write_ability

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.instance_name = kwargs.pop("instance", None)
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if any("\x00" in str(value) for value in kwargs.values()):
            raise Http404("No name or id holds a NUL character.")
        if request.query_params.get("projectId", "") not in ("", "default"):
            raise exceptions.ValidationError({"projectId": ["evalhub does not support projects."]})
        method = str(request.method)
        if method.lower() in self.http_method_names and hasattr(self, method.lower()):
            self.filters = validate_data(self.get_query_class(method), request.query_params)
            if method not in self.body_methods and request.data:
                self.parse_body(Body)

    def get_query_class(self, method: str) -> type[Query]:
        if method != self.query_method:
            return Query
        is_list = isinstance(self, ListModelMixin)
        return self.query_serializer_class or (ListQuery if is_list else Query)

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def instance(self) -> Instance:
        return self.key.instance

    @property
    def actor(self) -> Actor:
        client = self.request.headers.get("User-Agent", "").partition("/")[0]
        interface = client.removeprefix("evalhub-")
        return Actor(f"key {self.key}", interface if interface in CLIENT_INTERFACES else "api")

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(instance=self.instance)

    def get_object(self) -> Any:
        value = self.kwargs[self.lookup_url_kwarg or self.lookup_field]
        return self.get_or_404(self.get_queryset(), **{self.lookup_field: value})

    def count_rows(self, queryset: QuerySet[Any]) -> int:
        """The total of a paged list. Override it where the total is stored."""
        return queryset.count()

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """PUT, like PATCH, keeps the fields that are omitted."""
        return cast(Response, super().update(request, partial=True))  # type: ignore[misc]

    def get_success_headers(self, data: Any) -> dict[str, str]:
        return {}  # DRF would send a webhook's `url` field as the Location

    def parse_body(self, serializer: type[Body], *, partial: bool = False) -> dict[str, Any]:
        return validate_data(serializer, self.request.data, partial=partial, view=self)

    def serialize(self, serializer: type[Body], value: Any, *, many: bool = False) -> Any:
        return serializer(value, many=many, context={"view": self}).data

    def filter_by_instance[Row: Model](self, model: type[Row]) -> QuerySet[Row]:
        return model._default_manager.filter(instance=self.instance)

    def get_or_404[Row: Model](self, rows: QuerySet[Row], **lookup: str) -> Row:
        """The row that matches `lookup`. The 404's message names the model and the values."""
        for row in rows.filter(**lookup)[:1]:
            return row
        values = ", ".join(map(repr, lookup.values()))
        raise Http404(f"There is no {rows.model._meta.verbose_name} {values}.")
