import uuid
from dataclasses import dataclass

from django.contrib.auth.models import AbstractUser
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from evalhub.accounts.roles import Role
from evalhub.db.fields import JsonTextField


def new_uid() -> str:
    return str(uuid.uuid4())


@dataclass(frozen=True)
class Actor:
    """Who makes a change, and through which interface."""

    name: str
    interface: str  # admin, api, cli, mcp, terraform or server


SERVER = Actor("evalhub", "server")


class User(AbstractUser):
    """A superuser is an admin of every instance; anyone else has the roles of their memberships."""


class Instance(models.Model):
    """A tenant, isolated from the others: no read or reference crosses between them."""

    name = models.CharField(
        max_length=63,
        unique=True,
        validators=[
            RegexValidator(
                r"\A[A-Za-z0-9][A-Za-z0-9_-]*\Z", "Use letters, digits, hyphens and underscores."
            )
        ],
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Resource(models.Model):
    """Something an instance owns. `uid` is the `id` that clients see."""

    instance = models.ForeignKey(Instance, models.PROTECT, related_name="+", editable=False)
    uid = models.CharField("ID", max_length=100, default=new_uid, editable=False)
    created_by = models.CharField(max_length=200, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["instance", "uid"], name="%(class)s_unique_uid")
        ]


class Membership(models.Model):
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(
        max_length=10, choices=[choice for choice in Role.choices if choice[0] != Role.INGEST]
    )

    class Meta:
        verbose_name = "member"
        constraints = [
            models.UniqueConstraint(fields=["instance", "user"], name="membership_unique_user")
        ]

    def __str__(self) -> str:
        return self.user.username


class ApiKey(models.Model):
    """Only the key's digest is stored. `prefix` identifies it in lists."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    role = models.CharField(max_length=10, choices=Role.choices)
    prefix = models.CharField(max_length=16, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix})" if self.name else self.prefix


class Change(models.Model):
    """One entry in the history of who changed what. It never holds a secret."""

    class Action(models.TextChoices):
        CREATED = "created"
        UPDATED = "updated"
        DELETED = "deleted"

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+", db_index=False)
    actor = models.CharField(max_length=200)
    interface = models.CharField(max_length=20)
    action = models.CharField(max_length=10, choices=Action.choices)
    kind = models.CharField(max_length=50)  # the model's verbose name
    object_uid = models.CharField(max_length=100)
    object_name = models.CharField(max_length=300)
    # {field: [old, new]}, with "********" standing for a secret's values.
    fields = JsonTextField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["instance", "id"], name="change_newest"),
            models.Index(fields=["instance", "object_uid"], name="change_of_object"),
        ]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.kind} {self.object_name}"
