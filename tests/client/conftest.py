import pytest


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in ("OODLE_DEPLOYMENT", "OODLE_API_URL", "OODLE_INSTANCE", "OODLE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
