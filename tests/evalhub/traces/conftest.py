import pytest

from evalhub.accounts.instances import create_instance
from evalhub.accounts.keys import create_key
from evalhub.accounts.models import SERVER, Membership, User
from tests.support.api import Api


@pytest.fixture
def tenant(db):
    return create_instance("acme")


@pytest.fixture
def neighbour(db):
    return create_instance("globex")


@pytest.fixture
def tenant_api(tenant):
    _, secret = create_key(instance=tenant, role="editor", actor=SERVER)
    return Api(secret, tenant.name)


@pytest.fixture
def viewer(client, tenant):
    user = User.objects.create_user("viewer", is_staff=True)
    Membership.objects.create(instance=tenant, user=user, role="viewer")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client
