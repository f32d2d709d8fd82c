import pytest
from cryptography.fernet import Fernet
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.utils import timezone

from evalhub.dispatch.models import Worker
from evalhub.outbound import keyring
from evalhub.outbound.keys import verify_keys
from tests.support.endpoint import Endpoint
from tests.support.spans import build_span
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook

OLD, NEW = (Fernet.generate_key().decode() for _ in range(2))


@pytest.fixture
def use_keys(settings, instance):
    def use(*keys):
        settings.FIELD_ENCRYPTION_KEY = keys

    use(OLD)
    verify_keys()
    return use


@pytest.fixture
def stored(instance, use_keys):
    Webhook.objects.create(instance=instance, headers={"A": "one"}, signing_secret="two")
    LlmConnection.objects.create(instance=instance, api_key="three")


def read_secrets():
    webhook = Webhook.objects.get()
    return webhook.headers["A"], webhook.signing_secret, LlmConnection.objects.get().api_key


def test_a_wrong_key_is_noticed_before_any_secret_exists(use_keys):
    use_keys(NEW)
    with pytest.raises(ImproperlyConfigured, match="EVALHUB_ENCRYPTION_KEYS"):
        verify_keys()


def test_after_a_rotation_the_new_key_is_enough(stored, use_keys, capsys):
    with pytest.raises(CommandError, match="holds one key"):
        call_command("rotate_keys")
    use_keys(NEW, OLD)
    call_command("rotate_keys")
    assert "re-encrypted: 3." in capsys.readouterr().out
    use_keys(NEW)
    verify_keys()
    assert read_secrets() == ("one", "two", "three")


def test_an_interrupted_rotation_needs_both_keys_and_can_be_repeated(stored, use_keys, monkeypatch):
    def stop_at_two(text, encrypt=keyring.encrypt_text):
        if text == "two":
            raise KeyboardInterrupt
        return encrypt(text)

    use_keys(NEW, OLD)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(keyring, "encrypt_text", stop_at_two)
        call_command("rotate_keys")
    assert read_secrets() == ("one", "two", "three")
    for key in (NEW, OLD):
        use_keys(key)
        with pytest.raises(ImproperlyConfigured):
            verify_keys()
    use_keys(NEW, OLD)
    call_command("rotate_keys")
    use_keys(NEW)
    assert read_secrets() == ("one", "two", "three")


def test_an_edit_during_a_rotation_is_kept(stored, use_keys, monkeypatch):
    def edit_concurrently(text, encrypt=keyring.encrypt_text):
        if text == "two":
            Webhook.objects.update(signing_secret="edited")
        return encrypt(text)

    use_keys(NEW, OLD)
    monkeypatch.setattr(keyring, "encrypt_text", edit_concurrently)
    call_command("rotate_keys")
    assert read_secrets() == ("one", "edited", "three")


def test_rotation_waits_for_workers_that_lack_the_new_key(stored, use_keys):
    Worker.objects.create(host="early", pid=1, heartbeat_at=timezone.now())
    use_keys(NEW, OLD)
    with pytest.raises(CommandError, match="early:1"):
        call_command("rotate_keys")
    use_keys(OLD)
    verify_keys()
    Worker.objects.all().delete()
    Worker.objects.create(host="restarted", pid=2, heartbeat_at=timezone.now())
    use_keys(NEW, OLD)
    call_command("rotate_keys")
    use_keys(NEW)
    verify_keys()


def test_a_running_server_follows_a_rotation_of_its_key_file(start_server):
    server = start_server(database_url="")
    file = server.data_dir / "encryption.keys"
    old = file.read_text().strip()
    with Endpoint() as endpoint:
        server.api.webhook_rule(endpoint.url, webhook={"headers": {"X-Key": "hunter2"}})
        server.run("rotate-keys")
        new, kept = file.read_text().strip().split(",")
        assert (kept, file.stat().st_mode & 0o777) == (old, 0o600)
        file.write_text(new)
        server.api.send_spans([build_span()])
        server.api.wait_for_scores(1)
    assert endpoint.requests[0].headers["X-Key"] == "hunter2"
    refused = server.run("rotate-keys", check=False, EVALHUB_ENCRYPTION_KEYS=old)
    assert refused.returncode == 1
    assert "encryption key is wrong" in refused.stderr
