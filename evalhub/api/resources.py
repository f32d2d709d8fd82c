"""What the configuration routes share."""

import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from django.db import transaction
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import BaseSerializer

from evalhub.accounts.models import Resource
from evalhub.api.serializers import Text
from evalhub.api.views import ApiView
from evalhub.outbound.headers import mask_headers

AUDIT_FIELDS = ["created_by", "created_at", "updated_at"]
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def build_id_field() -> Text:
    def validate_uuid(uid: str) -> None:
        if not _UUID.fullmatch(uid):
            raise serializers.ValidationError("Must be a UUID.")

    help_text = "An unused UUID. Generated if omitted."
    return Text(
        source="uid",
        required=False,
        allow_blank=True,
        validators=[validate_uuid],
        help_text=help_text,
    )


class SecretHeaders(serializers.DictField):
    def __init__(self, help_text: str) -> None:
        super().__init__(child=Text(allow_blank=True), required=False, help_text=help_text)

    def to_representation(self, value: Mapping[str, str]) -> dict[str, str]:
        return mask_headers(value)


@extend_schema_field(str)
class Reference(Text):
    """Another of the instance's resources, by its id. "" is none."""

    def __init__(self, model: type[Resource], **options: Any) -> None:
        self.model = model
        super().__init__(**options)

    def get_attribute(self, instance: Any) -> Any:
        return getattr(super().get_attribute(instance), "uid", "")

    def run_validation(self, data: Any = serializers.empty) -> Any:
        uid = super().run_validation(data)
        if not uid:
            return None
        found = self.context["view"].filter_by_instance(self.model).filter(uid=uid).first()
        if found is None:
            kind = self.model._meta.verbose_name
            raise serializers.ValidationError(f"There is no {kind} {uid[:100]!r}.")
        return found


class ResourceView(ApiView):
    """Connects DRF's generic views to a resource's services, which admin editors also call."""

    # save_service(resource, *, actor, **changes) and delete_service(resource, *, actor)
    save_service: ClassVar[Callable[..., object]]
    delete_service: ClassVar[Callable[..., None]]

    def perform_create(self, serializer: BaseSerializer[Any]) -> None:
        serializer.instance = resource = self.get_queryset().model(instance=self.instance)
        changes = dict(serializer.validated_data)
        resource.uid = changes.pop("uid", "") or resource.uid
        type(self).save_service(resource, actor=self.actor, **changes)

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        changes = dict(serializer.validated_data)
        changes.pop("uid", None)
        rows = self.filter_by_instance(self.get_queryset().model).select_for_update()
        with transaction.atomic():
            # Read again under a lock, so that a concurrent change to another field is kept.
            serializer.instance = self.get_or_404(rows, uid=self.kwargs["id"])
            type(self).save_service(serializer.instance, actor=self.actor, **changes)

    def perform_destroy(self, instance: Resource) -> None:
        type(self).delete_service(instance, actor=self.actor)
