import pytest


@pytest.fixture
def qa(api):
    return api.post("datasets", {"name": "qa"}, status=201)


@pytest.fixture
def endpoint(scorer):
    return scorer
