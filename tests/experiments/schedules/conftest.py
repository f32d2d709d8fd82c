import pytest


@pytest.fixture
def endpoint(scorer):
    return scorer
