"""Run `python -m evalhub_terraform.generator` in a checkout, after changing a serializer."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")
django.setup()

from evalhub_terraform.generator.files import write_files  # noqa: E402

write_files()
