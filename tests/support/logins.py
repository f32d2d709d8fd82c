"""Fixtures for admin tests that need no browser."""

import pytest
from django.test import Client


@pytest.fixture
def log_in(db):
    """`log_in(name, {instance: role})` gives a Django test client; `.user` is its user."""
    from evalhub.accounts.models import Membership, User

    def create_client(name, roles, **fields):
        user = User.objects.create_user(name, password="a password", is_staff=True, **fields)
        for instance, role in roles.items():
            Membership.objects.create(instance=instance, user=user, role=role)
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        client.user = user
        return client

    return create_client
