import pytest
from cryptography.fernet import Fernet
from django.core.exceptions import FieldError, ImproperlyConfigured, ValidationError
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F
from django.forms import modelform_factory

from webhooks.endpoints.models import Webhook

HEADERS = {"Authorization": "Bearer hunter2", "A": "b"}


@pytest.fixture
def webhook(instance):
    return Webhook.objects.create(
        instance=instance,
        name="a",
        url="https://a.example",
        headers=HEADERS,
        signing_secret="hunter2",
    )


def read_raw_columns():
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT headers, signing_secret FROM {Webhook._meta.db_table}")
        return cursor.fetchone()


def read_secrets():
    return Webhook.objects.values_list("headers", "signing_secret").get()


def test_only_ciphertext_is_stored_and_no_repr_or_default_form_shows_the_value(webhook):
    assert read_secrets() == (HEADERS, "hunter2")
    assert list(read_secrets()[0]) == list(HEADERS)
    loaded = Webhook.objects.get()
    form = modelform_factory(Webhook, fields="__all__")(instance=loaded)
    for shown in (read_raw_columns(), read_secrets(), vars(loaded), form):
        assert "hunter2" not in str(shown)


def test_a_wrong_key_raises_and_damages_nothing(webhook, settings):
    before = read_raw_columns()
    settings.FIELD_ENCRYPTION_KEY = [Fernet.generate_key().decode()]
    with pytest.raises(ImproperlyConfigured, match="encryption key is wrong"):
        Webhook.objects.get().save()
    assert read_raw_columns() == before


@pytest.mark.parametrize("prefix", ["", "encrypted:"])
def test_ciphertext_given_as_input_is_only_text(webhook, prefix):
    webhook.signing_secret = given = prefix + read_raw_columns()[1]
    webhook.clean_fields()
    webhook.save()
    assert read_secrets()[1] == given
    webhook.headers = prefix + read_raw_columns()[0]
    with pytest.raises(ValidationError, match="must be an object"):
        webhook.clean_fields()


def test_expressions_are_refused(webhook):
    with pytest.raises(FieldError), transaction.atomic():
        Webhook.objects.bulk_update([webhook], ["headers"])
    with pytest.raises(FieldError), transaction.atomic():
        Webhook.objects.update(signing_secret=F("name"))
    assert read_secrets() == (HEADERS, "hunter2")


@pytest.mark.parametrize("values", [(HEADERS, "hunter2"), ({}, "")])
def test_a_dump_holds_ciphertext_and_loads_again(webhook, tmp_path, values):
    Webhook.objects.update(headers=values[0], signing_secret=values[1])
    dump = tmp_path / "dump.json"
    call_command("dumpdata", "webhooks.Webhook", output=str(dump))
    assert "hunter2" not in dump.read_text()
    webhook.delete()
    call_command("loaddata", dump, verbosity=0)
    assert read_secrets() == values
