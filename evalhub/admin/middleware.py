"""Chooses the instance for each admin request, and renders the admin's error pages."""

from collections.abc import Callable

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from evalhub.accounts.instances import DEFAULT_INSTANCE
from evalhub.accounts.models import User
from evalhub.admin.pages import render_error_response
from evalhub.admin.scope import Scope, find_scope, get_roles

ADMIN_PATH = "/admin/"
# Django's and Unfold's own pages that are not scoped to an instance.
UNUSED_VIEWS = ("admin:app_list", "admin:autocomplete", "admin:search", "admin:view_on_site")
SESSION_KEY = "instance"
# A page's own scripts name its instance, so a switch in another tab does not redirect its work.
INSTANCE_HEADER = "X-Evalhub-Instance"


class AdminMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(ADMIN_PATH):
            return self.get_response(request)
        response = self._select_instance(request) or self.get_response(request)
        if "HX-Redirect" in response and (scope := find_scope(request)):
            request.session[SESSION_KEY] = scope.instance.name
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.resolver_match and request.resolver_match.view_name in UNUSED_VIEWS:
            return HttpResponseRedirect(reverse("admin:index"))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not request.path.startswith(ADMIN_PATH) or not request.user.is_authenticated:
            return None
        if isinstance(error, PermissionDenied):
            return render_error_response(
                request, 403, "Not allowed", "Your role here does not allow this."
            )
        if isinstance(error, Http404):
            return render_error_response(
                request, 404, "Not found", "This instance has no such page."
            )
        return None

    def _select_instance(self, request: HttpRequest) -> HttpResponse | None:
        """Puts the scope on the request, or returns a response in place of the view's."""
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponse("An address cannot hold NUL.\n", "text/plain", status=400)
        user = request.user
        if not isinstance(user, User) or request.path == reverse("admin:logout"):
            return None
        roles = get_roles(user)
        if not roles:
            return render_error_response(
                request, 403, "No instance yet", "Ask an admin to add you as a member."
            )
        by_name = {instance.name: instance for instance in roles}
        current = (
            by_name.get(request.session.get(SESSION_KEY, ""))
            or by_name.get(DEFAULT_INSTANCE)
            or next(iter(roles))
        )
        name_in_query = request.GET.get("instance")
        requested = by_name.get(
            name_in_query or request.headers.get(INSTANCE_HEADER) or current.name
        )
        request.evalhub_scope = Scope(user, requested or current, roles)  # type: ignore[attr-defined]
        if requested is None:
            return render_error_response(
                request, 404, "Not found", "You are not a member of that instance."
            )
        if name_in_query is None:
            return None
        request.session[SESSION_KEY] = requested.name
        query = request.GET.copy()
        del query["instance"]
        request.GET = query  # type: ignore[assignment]
        request.META["QUERY_STRING"] = query.urlencode()
        return HttpResponseRedirect(request.get_full_path()) if request.method == "GET" else None
