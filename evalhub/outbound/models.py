from django.db import models

from evalhub.outbound.fields import EncryptedTextField


class KeyCanary(models.Model):
    """One encrypted row, so that a wrong key is noticed before any real secret is saved."""

    value = EncryptedTextField()

    def __str__(self) -> str:
        return "key canary"


class KnownKey(models.Model):
    """When a process first started with a key. One that started earlier cannot have it."""

    digest = models.CharField(max_length=64, unique=True)
    first_seen_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.digest
