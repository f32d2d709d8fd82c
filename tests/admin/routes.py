"""Every route of the admin, and who may use it. A new page needs a row here."""

import re

from django.contrib import admin
from django.urls import URLResolver

NOBODY = frozenset()
SUPERUSERS = frozenset({"superuser"})
ADMINS = SUPERUSERS | {"admin"}
EDITORS = ADMINS | {"editor"}
READERS = EDITORS | {"viewer"}


def build_model_routes(prefix, *, read, add=NOBODY, change=NOBODY, delete=NOBODY):
    """The routes that Django gives each model. Posting to a list runs only a named action."""
    return {
        f"{prefix}/": (read, read),
        f"{prefix}/add/": (add, add),
        f"{prefix}/<object_id>/change/": (read, change),
        f"{prefix}/<object_id>/delete/": (delete, delete),
        f"{prefix}/<object_id>/history/": (read, read),
    }


def build_config_routes(prefix):
    return build_model_routes(prefix, read=READERS, add=ADMINS, change=ADMINS, delete=ADMINS)


# Who may GET it, and who may POST to it.
ROUTES = {
    "": (READERS, READERS),
    "password_change/": (READERS, READERS),
    "password_change/done/": (READERS, NOBODY),
    "jsi18n/": (READERS, NOBODY),
    **build_model_routes("accounts/instance", read=SUPERUSERS, add=SUPERUSERS),
    **build_model_routes(
        "accounts/user", read=SUPERUSERS, add=SUPERUSERS, change=SUPERUSERS, delete=SUPERUSERS
    ),
    "accounts/user/<pk>/reset-password/": (NOBODY, SUPERUSERS),
    **build_model_routes(
        "accounts/membership", read=ADMINS, add=ADMINS, change=ADMINS, delete=ADMINS
    ),
    "accounts/membership/<pk>/reset-password/": (NOBODY, ADMINS),
    **build_model_routes("accounts/apikey", read=ADMINS, add=ADMINS),
    "accounts/apikey/<pk>/revoke/": (NOBODY, ADMINS),
    **build_model_routes("accounts/change", read=READERS),
    **build_model_routes("traces/span", read=READERS, change=READERS),
    "traces/span/trace/<trace_id>/": (READERS, NOBODY),
    "traces/span/trace/<trace_id>/<span_id>/": (READERS, NOBODY),
    **build_config_routes("webhooks/webhook"),
    "webhooks/webhook/preview/": (NOBODY, ADMINS),
    "webhooks/webhook/<pk>/test/": (NOBODY, ADMINS),
    "webhooks/webhook/trace-check/<trace_id>/": (READERS, NOBODY),
    **build_config_routes("webhooks/llmconnection"),
    **build_config_routes("webhooks/evaltemplate"),
    "webhooks/evaltemplate/preview/": (NOBODY, ADMINS),
    "webhooks/evaltemplate/<pk>/test/": (NOBODY, ADMINS),
    **build_config_routes("webhooks/rule"),
    "webhooks/rule/matches/": (NOBODY, ADMINS),
    "webhooks/rule/<pk>/": (READERS, NOBODY),
    "webhooks/rule/<pk>/enable/": (NOBODY, ADMINS),
    "webhooks/rule/<pk>/disable/": (NOBODY, ADMINS),
    "webhooks/rule/<pk>/retry/": (NOBODY, ADMINS),
    **build_model_routes("webhooks/score", read=READERS),
    **build_model_routes("webhooks/execution", read=READERS),
    "webhooks/execution/<pk>/retry/": (NOBODY, ADMINS),
    **build_model_routes("webhooks/backfill", read=READERS, add=ADMINS, delete=ADMINS),
    "webhooks/backfill/<pk>/cancel/": (NOBODY, ADMINS),
    # For a dataset and a run, "change" only shows it.
    **build_model_routes(
        "experiments/dataset", read=READERS, add=EDITORS, change=READERS, delete=EDITORS
    ),
    "experiments/dataset/from-span/": (EDITORS, EDITORS),
    "experiments/dataset/import-preview/": (NOBODY, EDITORS),
    "experiments/dataset/<pk>/edit/": (EDITORS, EDITORS),
    "experiments/dataset/<pk>/import/": (EDITORS, EDITORS),
    "experiments/dataset/<pk>/import-jobs/": (READERS, NOBODY),
    "experiments/dataset/<pk>/export.<file_format>": (READERS, NOBODY),
    "experiments/dataset/<pk>/new-item/": (EDITORS, EDITORS),
    "experiments/dataset/<pk>/items/<uid>/": (READERS, NOBODY),
    "experiments/dataset/<pk>/items/<uid>/edit/": (EDITORS, EDITORS),
    "experiments/dataset/<pk>/items/<uid>/status/<status>/": (NOBODY, EDITORS),
    "experiments/dataset/<pk>/items/<uid>/remove/": (NOBODY, EDITORS),
    "experiments/dataset/<pk>/schedule/": (READERS, EDITORS),
    "experiments/dataset/<pk>/schedule/remove/": (NOBODY, EDITORS),
    **build_model_routes(
        "experiments/run", read=READERS, add=EDITORS, change=READERS, delete=EDITORS
    ),
    "experiments/run/compare/": (READERS, NOBODY),
    "experiments/run/<pk>/compare/": (READERS, NOBODY),
    "experiments/run/<pk>/rows/<row_id>/": (READERS, NOBODY),
    "experiments/run/<pk>/export/<file_format>/": (READERS, NOBODY),
    "experiments/run/<pk>/cancel/": (NOBODY, EDITORS),
    "experiments/run/<pk>/retry/": (NOBODY, EDITORS),
    "experiments/run/<pk>/rescore/": (EDITORS, EDITORS),
}
PUBLIC_ROUTES = {"login/", "logout/"}


def list_served_routes(patterns=None, prefix=""):
    """(route, view name) for each route that has a name. The others only redirect, or are 404."""
    for entry in admin.site.get_urls() if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from list_served_routes(entry.url_patterns, route)
        elif entry.name or not route.endswith(("<object_id>/", "(?P<url>.*)$")):
            yield route, f"admin:{entry.name}"
