from django.apps import AppConfig


class AdminShellConfig(AppConfig):
    name = "evalhub.admin"
    label = "admin_shell"
