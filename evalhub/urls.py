from django.apps import apps
from django.contrib import admin
from django.urls import include, path, re_path, register_converter
from django.utils.module_loading import module_has_submodule
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import AllowAny

from evalhub.api.errors import no_route
from evalhub.api.names import PREFIX, NameConverter
from evalhub.api.whoami import WhoamiView
from evalhub.server.health import check_health

register_converter(NameConverter, "name")

api_routes = [
    path("", include(f"{app.name}.api_urls"))
    for app in apps.get_app_configs()
    if module_has_submodule(app.module, "api_urls")
]

public = {"permission_classes": [AllowAny], "content_negotiation_class": DefaultContentNegotiation}

urlpatterns = [
    path("", include("evalhub.ingest.urls")),
    path(PREFIX, include(api_routes)),
    path("v1/api/whoami", WhoamiView.as_view()),
    re_path(r"^v1/", no_route),
    path("healthz", check_health),
    path("api/schema/", SpectacularAPIView.as_view(**public), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(**public), name="api-docs"),
    path("admin/", admin.site.urls),
    re_path(r"^(?:admin)?$", RedirectView.as_view(pattern_name="admin:index")),
]
