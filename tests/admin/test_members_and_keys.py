import re

import pytest

from evalhub.accounts.admin import NewMemberForm
from evalhub.accounts.keys import find_key
from evalhub.accounts.models import ApiKey, Change, Instance, Membership, User

MEMBERS = "/admin/accounts/membership/"


def extract_secret(response):
    return re.search(r'id="secret".*?<pre[^>]*>([^<]+)', response.text, re.DOTALL)[1]


def test_a_key_is_shown_once_and_works_until_revoked(owner, own_instance):
    response = owner.post("/admin/accounts/apikey/add/", {"name": "exporter", "role": "ingest"})
    secret = extract_secret(response)
    key = find_key(secret)
    assert (key.instance, key.role) == (own_instance, "ingest")
    assert "no-store" in response["Cache-Control"]
    for path in ("apikey/", f"apikey/{key.pk}/change/", "change/"):
        assert secret not in owner.get(f"/admin/accounts/{path}").text

    assert owner.get(f"/admin/accounts/apikey/{key.pk}/revoke/").status_code == 405
    owner.post(f"/admin/accounts/apikey/{key.pk}/revoke/")
    assert find_key(secret) is None


def test_a_rejected_save_shows_its_error_and_keeps_the_input(owner):
    response = owner.post("/admin/accounts/apikey/add/", {"name": "n" * 101, "role": "ingest"})
    assert "at most 100 characters" in response.text
    assert "n" * 101 in response.text
    assert not ApiKey.objects.exists()


def test_the_new_member_form_has_its_fields(owner):
    assert list(owner.get(f"{MEMBERS}add/").context["adminform"].form.fields) == [
        "username",
        "role",
    ]


def test_an_error_from_the_service_is_shown_after_one_pass(owner, monkeypatch):
    validations = []
    monkeypatch.setattr(NewMemberForm, "clean", lambda form: validations.append(form))
    response = owner.post(f"{MEMBERS}add/", {"username": "owner", "role": "viewer"})
    assert response.context["adminform"].form.errors == {"username": ["owner is already a member."]}
    assert len(validations) == 1


def test_a_new_member_can_log_in_with_the_password_shown(owner, client):
    password = extract_secret(owner.post(f"{MEMBERS}add/", {"username": "new", "role": "editor"}))
    response = client.post("/admin/login/", {"username": "new", "password": password}, follow=True)
    assert response.context["scope"].role == "editor"
    assert password not in str(list(Change.objects.values()))


@pytest.mark.parametrize("username", ["stranger", "STRANGER", "root"])
def test_an_admin_cannot_add_a_user_of_another_instance(
    owner, log_in, own_instance, other_instance, username
):
    log_in("stranger", {other_instance: "admin"})
    log_in("root", {}, is_superuser=True)
    response = owner.post(f"{MEMBERS}add/", {"username": username, "role": "viewer"})
    assert "This name is taken" in response.text
    assert own_instance.memberships.count() == 1


def test_a_superuser_adds_an_existing_user_without_touching_the_password(
    log_in, own_instance, other_instance
):
    user = log_in("known", {other_instance: "viewer"}).user
    superuser = log_in("root", {}, is_superuser=True)
    superuser.post(f"{MEMBERS}add/?instance=ours", {"username": "known", "role": "editor"})
    assert own_instance.memberships.get().user.password == user.password


@pytest.mark.parametrize(
    ("in_other_instance", "superuser", "is_reset"),
    [(False, False, True), (True, False, False), (False, True, False)],
)
def test_an_admin_resets_only_a_password_that_opens_nothing_else(
    owner, log_in, own_instance, other_instance, in_other_instance, superuser, is_reset
):
    roles = {own_instance: "viewer"} | ({other_instance: "viewer"} if in_other_instance else {})
    other = log_in("other", roles, is_superuser=superuser)
    owner.post(f"{MEMBERS}{own_instance.memberships.get(user=other.user).pk}/reset-password/")
    assert User.objects.get(username="other").check_password("a password") != is_reset
    assert other.get("/admin/").status_code == (302 if is_reset else 200)


def test_an_admin_cannot_demote_or_remove_themselves(owner):
    member = Membership.objects.get()
    changed = owner.post(f"{MEMBERS}{member.pk}/change/", {"role": "viewer"})
    removed = owner.post(f"{MEMBERS}{member.pk}/delete/")
    assert "your own membership" in changed.text
    assert "your own membership" in removed.text
    assert Membership.objects.get().role == "admin"


def test_a_role_change_is_in_the_history(owner, log_in, own_instance):
    member = log_in("other", {own_instance: "viewer"}).user.memberships.get()
    owner.post(f"{MEMBERS}{member.pk}/change/", {"role": "editor"})
    change = Change.objects.get()
    assert (change.actor, change.fields) == ("owner", {"role": ["viewer", "editor"]})


def test_removing_a_member_keeps_a_user_of_another_instance(
    owner, log_in, own_instance, other_instance
):
    log_in("only", {own_instance: "viewer"})
    log_in("shared", {own_instance: "viewer", other_instance: "viewer"})
    for member in own_instance.memberships.exclude(user=owner.user):
        owner.post(f"{MEMBERS}{member.pk}/delete/")
    assert sorted(User.objects.values_list("username", flat=True)) == ["owner", "shared"]


def test_only_admins_see_keys_and_members_in_the_history(owner, log_in, own_instance):
    owner.post("/admin/accounts/apikey/add/", {"name": "exporter-key", "role": "ingest"})
    viewer = log_in("viewer", {own_instance: "viewer"})
    assert "exporter-key" in owner.get("/admin/accounts/change/").text
    assert "exporter-key" not in viewer.get("/admin/accounts/change/").text


def test_only_a_superuser_manages_instances_and_users(owner, log_in):
    superuser = log_in("root", {}, is_superuser=True)
    assert owner.post("/admin/accounts/instance/add/", {"name": "new"}).status_code == 403
    assert (
        owner.post(f"/admin/accounts/user/{superuser.user.pk}/reset-password/").status_code == 403
    )

    response = superuser.post("/admin/accounts/instance/add/", {"name": "new"}, follow=True)
    assert response.context["scope"].instance == Instance.objects.get(name="new")
    response = superuser.post("/admin/accounts/user/add/", {"username": "fresh", "is_active": "on"})
    assert User.objects.get(username="fresh").check_password(extract_secret(response))


def test_a_superuser_cannot_lock_themselves_out(log_in, own_instance):
    superuser = log_in("root", {}, is_superuser=True)
    response = superuser.post(
        f"/admin/accounts/user/{superuser.user.pk}/change/", {"username": "root"}
    )
    assert "your own access" in response.text
    assert superuser.post(f"/admin/accounts/user/{superuser.user.pk}/delete/").status_code == 403
