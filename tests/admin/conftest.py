import pytest

from evalhub.accounts.instances import create_instance
from tests.admin.sample_data import build_urls, create_sample_data


@pytest.fixture
def own_instance(db):
    return create_instance("ours")


@pytest.fixture
def other_instance(db):
    return create_instance("theirs")


@pytest.fixture
def owner(log_in, own_instance):
    return log_in("owner", {own_instance: "admin"})


@pytest.fixture
def urls(factory, instance, log_in):
    """Each route's URL, in an instance with sample data."""
    create_sample_data(factory, instance, log_in, 0)
    return build_urls()


@pytest.fixture
def superuser(log_in, instance):
    return log_in("root", {}, is_superuser=True)
