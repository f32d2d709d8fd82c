from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from evalhub.admin.pages import render_page


def render_lockout_page(request: HttpRequest, *_: Any) -> HttpResponse:
    """The response of django-axes after too many wrong passwords."""
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    context = {"title": "Too many attempts", "locked_minutes": seconds // 60}
    response = render_page(request, "admin/login.html", context, status=429)
    response["Retry-After"] = seconds
    return response.render()
