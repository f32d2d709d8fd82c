"""What each role may do. The API and the admin both use this table."""

from enum import Enum

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    EDITOR = "editor"
    VIEWER = "viewer"
    INGEST = "ingest"


class Ability(Enum):
    IDENTIFY = (Role.ADMIN, Role.EDITOR, Role.VIEWER, Role.INGEST)
    READ = (Role.ADMIN, Role.EDITOR, Role.VIEWER)
    SEND_SPANS = (Role.ADMIN, Role.EDITOR, Role.INGEST)
    EDIT = (Role.ADMIN, Role.EDITOR)  # datasets, experiments and scores
    CONFIGURE = (Role.ADMIN,)  # webhooks, templates, rules, connections, tests, keys and members

    def allows_role(self, role: str | None) -> bool:
        return role in self.value
