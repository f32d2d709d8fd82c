import shutil

import pytest

from acceptance.workspace import Workspace
from tests.support.endpoint import Endpoint


@pytest.fixture(params=["terraform", "tofu"])
def program(request):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not on PATH")


@pytest.fixture
def endpoint():
    with Endpoint(lambda request: 0.75) as running:
        yield running


@pytest.fixture
def tf(program, live, endpoint, tmp_path):
    """A workspace for a fresh instance, in which `var.endpoint_url` is the test's endpoint."""
    workspace = Workspace(program, tmp_path, live)
    workspace.env["TF_VAR_endpoint_url"] = endpoint.url
    return workspace
