import os

from evalhub.server.gateway import Gateway

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")

application = Gateway()
