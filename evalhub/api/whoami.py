from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.roles import Ability
from evalhub.api.serializers import Body
from evalhub.api.views import ApiView


class Caller(Body):
    role = serializers.CharField()
    name = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:  # type: ignore[type-arg]
        # Declared here because serializers have an `instance` attribute of their own.
        return {"instance": serializers.CharField(source="instance.name"), **super().get_fields()}


class WhoamiView(ApiView):
    read_ability = Ability.IDENTIFY

    @extend_schema(responses=Caller, tags=["keys"])
    def get(self, request: Request) -> Response:
        """The instance and role of the calling key."""
        return Response(self.serialize(Caller, self.key))
