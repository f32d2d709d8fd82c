"""The API's field names and URLs."""

import re
from urllib.parse import quote, unquote

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.urls.converters import StringConverter

PREFIX = "v1/api/instance/<str:instance>/langfuse/api/public/"


def to_camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda match: match[1].upper(), name)


def build_admin_url(request: HttpRequest, instance_name: str, view: str, *args: object) -> str:
    path = reverse(f"admin:{view}", args=args)
    origin = settings.PUBLIC_URL or f"{request.scheme}://{request.META.get('HTTP_HOST', '')}"
    return f"{origin}{path}?instance={instance_name}"


class NameConverter(StringConverter):
    """A path segment that may hold a slash. The server leaves %2F and %25 for this to decode."""

    def to_python(self, value: str) -> str:
        return unquote(value)

    def to_url(self, value: str) -> str:
        return quote(value, safe="")
