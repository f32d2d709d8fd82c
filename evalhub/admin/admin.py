"""Unregisters third-party pages: django-q2's can call any function, and groups are unused."""

import django.contrib.auth.admin  # noqa: F401
import django_q.admin  # noqa: F401
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group

admin.site.disable_action("delete_selected")  # it would bypass delete_model
admin.site.unregister(Group)
admin.site.unregister(
    filter(admin.site.is_registered, apps.get_app_config("django_q").get_models())
)
