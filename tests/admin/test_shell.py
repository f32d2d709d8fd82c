import re

import pytest
from django.contrib import admin
from django.test import Client

from evalhub.accounts.keys import create_key
from evalhub.accounts.models import SERVER, ApiKey, Change

KEYS = "/admin/accounts/apikey/"
HISTORY = "/admin/accounts/change/"


def test_a_link_chooses_its_instance_and_the_choice_lasts(log_in, own_instance, other_instance):
    client = log_in("both", {own_instance: "admin", other_instance: "admin"})
    create_key(instance=other_instance, role="viewer", name="their-key", actor=SERVER)
    assert "their-key" not in client.get(KEYS).text

    response = client.get(f"{KEYS}?instance=theirs&q=key")

    assert response.url == f"{KEYS}?q=key"
    assert "their-key" in client.get(KEYS).text


def test_the_role_is_that_of_the_chosen_instance(log_in, own_instance, other_instance):
    client = log_in("both", {own_instance: "admin", other_instance: "viewer"})
    assert client.get(KEYS).status_code == 200
    assert client.post(f"{KEYS}add/?instance=theirs", {"role": "admin"}).status_code == 403
    assert not ApiKey.objects.exists()


def test_a_form_saves_to_the_instance_of_its_page_after_a_switch_elsewhere(
    log_in, own_instance, other_instance
):
    client = log_in("both", {own_instance: "admin", other_instance: "admin"})
    client.get("/admin/?instance=theirs")
    client.post(f"{KEYS}add/?instance=ours", {"role": "viewer"})
    assert ApiKey.objects.get().instance == own_instance


@pytest.mark.parametrize("name", ["theirs", "unknown"])
def test_an_instance_without_membership_cannot_be_chosen(owner, other_instance, name):
    assert owner.get(f"{KEYS}?instance={name}").status_code == 404
    assert owner.get(KEYS, headers={"X-Evalhub-Instance": name}).status_code == 404


def test_a_superuser_is_admin_everywhere(log_in, own_instance, other_instance):
    client = log_in("root", {}, is_superuser=True)
    assert client.get(f"{KEYS}add/?instance=theirs", follow=True).status_code == 200


def test_a_user_of_no_instance_is_told_so_and_can_log_out(log_in, own_instance):
    client = log_in("nobody", {})
    response = client.get("/admin/")
    assert (response.status_code, "Ask an admin" in response.text) == (403, True)
    assert "logged out" in client.post("/admin/logout/").text


def test_other_packages_have_no_pages():
    labels = {model._meta.app_label for model in admin.site._registry}
    assert labels.isdisjoint({"django_q", "auth", "axes"})


def test_pages_block_inline_scripts_and_other_origins(owner):
    for response in (owner.get("/admin/"), Client().get("/admin/login/")):
        policy = response["Content-Security-Policy"]
        assert "default-src 'self';" in policy
        assert "script-src 'self' 'unsafe-eval';" in policy


def test_a_url_cannot_filter_on_an_undeclared_column(owner):
    assert owner.get(f"{KEYS}?digest__startswith=a").status_code == 400


def test_five_wrong_passwords_lock_the_login(owner):
    client = Client()
    for _ in range(5):
        client.post("/admin/login/", {"username": "owner", "password": "wrong"})
    response = client.post("/admin/login/", {"username": "owner", "password": "a password"})
    assert (response.status_code, response["Retry-After"]) == (429, "900")
    assert "Too many wrong passwords" in response.text


def test_paging_walks_every_row_once_in_both_directions(owner, own_instance):
    Change.objects.bulk_create(
        Change(instance=own_instance, action="created", object_name=f"row-{n}") for n in range(120)
    )

    def follow_pages(query, direction):
        pages = []
        while query is not None:
            response = owner.get(HISTORY + query)
            pages.append([int(n) for n in re.findall(r"row-(\d+)", response.text)])
            last, query = query, getattr(response.context["cl"].page, direction)
        return pages, last

    forward, last = follow_pages("", "next_url")
    backward, _ = follow_pages(last, "previous_url")

    assert [n for rows in forward for n in rows] == list(range(119, -1, -1))
    assert backward == forward[::-1]
