"""Members, keys and the history of an instance; instances and users for superusers."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from evalhub import jsontext
from evalhub.accounts import members
from evalhub.accounts.instances import create_instance
from evalhub.accounts.keys import create_key, revoke_key
from evalhub.accounts.models import ApiKey, Change, Instance, Membership, User
from evalhub.accounts.roles import Ability, Role
from evalhub.admin import display
from evalhub.admin.base import InstanceAdmin, SuperuserAdmin, build_choice_filter
from evalhub.admin.navigation import Link, add_link
from evalhub.admin.pages import admin_page, catch_errors_as_messages, render_page
from evalhub.admin.scope import get_scope
from evalhub.admin.widgets import DescribedChoices
from evalhub.errors import Conflict

ROLE_DESCRIPTIONS = {
    Role.ADMIN.value: "Everything, including webhooks, templates, rules, keys and members.",
    Role.EDITOR.value: "Read, manage datasets, run experiments, write scores and send spans.",
    Role.VIEWER.value: "Read only.",
    Role.INGEST.value: "Send spans and nothing else. The right key for an exporter.",
}

INTERFACES = {
    "admin": "in the admin",
    "api": "through the API",
    "cli": "through the CLI",
    "mcp": "through MCP",
    "terraform": "through Terraform",
    "server": "on the server",
}


def _build_role_field(default: Role, *roles: Role) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(role.value, role.label) for role in roles],
        initial=default.value,
        widget=DescribedChoices(ROLE_DESCRIPTIONS),
    )


def _render_password_page(
    request: HttpRequest, user: User, password: str, back: str
) -> HttpResponse:
    context = {"title": f"Password for {user}", "secret": password, "back": back}
    return render_page(request, "accounts/shown_once.html", context)


class MemberForm(forms.ModelForm[Membership]):
    role = _build_role_field(Role.VIEWER, Role.VIEWER, Role.EDITOR, Role.ADMIN)


class NewMemberForm(MemberForm):
    username = forms.CharField(help_text="A new user gets a password, which you are shown once.")


@admin.register(Membership)
class MemberAdmin(InstanceAdmin):
    read_ability = Ability.CONFIGURE
    icon = "group"
    intro = "Who can log in to this instance. Superusers are admins here without being members."
    delete_note = "A user who belongs to no other instance is deleted too."
    list_display = ["user", "render_role", "render_last_login"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    ordering = ["user__username"]
    change_form_template = "accounts/password_holder.html"

    @admin.display(description="role", ordering="role")
    def render_role(self, member: Membership) -> str:
        return display.render_badge(member.role)

    @admin.display(description="last login", ordering="user__last_login")
    def render_last_login(self, member: Membership) -> str:
        return display.render_time_ago(member.user.last_login)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["role"] if obj else ["username", "role"]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = MemberForm if obj else NewMemberForm
        return super().get_form(request, obj, *args, form=form, **kwargs)

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {"may_reset": obj and members.may_reset_password(get_scope(request).user, obj.user)}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        scope = get_scope(request)
        if change:
            members.update_member(obj, by=scope.user, actor=scope.actor)
        else:
            username = form.cleaned_data["username"]
            obj.new_password = members.add_member(obj, username, by=scope.user, actor=scope.actor)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        if obj.new_password is None:
            return super().response_add(request, obj)
        return _render_password_page(
            request, obj.user, obj.new_password, self.get_admin_url("changelist")
        )

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        scope = get_scope(request)
        members.remove_member(obj, by=scope.user, actor=scope.actor)

    @admin_page("<int:pk>/reset-password/", Ability.CONFIGURE, methods=["POST"])
    def reset_password(self, request: HttpRequest, pk: int) -> HttpResponse:
        scope, member = get_scope(request), self.get_row_or_404(request, pk)
        with catch_errors_as_messages(request):
            password = members.reset_member_password(member, by=scope.user, actor=scope.actor)
            return _render_password_page(
                request, member.user, password, self.get_admin_url("changelist")
            )
        return redirect(self.get_admin_url("change", pk))


class KeyForm(forms.ModelForm[ApiKey]):
    name = forms.CharField(required=False, help_text="What will use the key, such as an exporter.")
    role = _build_role_field(Role.INGEST, Role.INGEST, Role.VIEWER, Role.EDITOR, Role.ADMIN)


@admin.register(ApiKey)
class KeyAdmin(InstanceAdmin):
    read_ability = Ability.CONFIGURE
    icon = "key"
    intro = "Keys for exporters, the API, the CLI, Terraform and MCP. Only a digest is stored."
    form = KeyForm
    fields = ["name", "role"]
    change_form_template = "accounts/key.html"
    list_display = ["render_name", "render_role", "render_state", "render_created_at"]
    search_fields = ["name", "prefix"]
    ordering = [F("revoked_at").desc(nulls_first=True), "-pk"]

    @admin.display(description="key", ordering="name")
    def render_name(self, key: ApiKey) -> str:
        return display.render_titled(key.name or "Unnamed", key.prefix)

    @admin.display(description="role", ordering="role")
    def render_role(self, key: ApiKey) -> str:
        return display.render_badge(key.role)

    @admin.display(description="state")
    def render_state(self, key: ApiKey) -> str:
        return display.render_badge("revoked" if key.revoked_at else "active")

    @admin.display(description="created", ordering="created_at")
    def render_created_at(self, key: ApiKey) -> str:
        return display.render_time_ago(key.created_at)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.created = create_key(
            instance=obj.instance, role=obj.role, name=obj.name, actor=get_scope(request).actor
        )

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        key, secret = obj.created
        context = {
            "title": "Your new API key",
            "secret": secret,
            "back": self.get_url_after_save(request, key),
            "sends_spans": Ability.SEND_SPANS.allows_role(key.role),
            "reads": Ability.READ.allows_role(key.role),
        }
        return render_page(request, "accounts/shown_once.html", context)

    @admin_page("<int:pk>/revoke/", Ability.CONFIGURE, methods=["POST"])
    def revoke_api_key(self, request: HttpRequest, pk: int) -> HttpResponse:
        key = self.get_row_or_404(request, pk)
        revoke_key(key, actor=get_scope(request).actor)
        messages.success(request, f"Revoked {key}.")
        return redirect(self.get_admin_url("changelist"))


def _describe_interface(change: Change) -> str:
    return INTERFACES.get(change.interface, change.interface)


def _format_field_name(name: str) -> str:
    return " ".join(word.upper() if word in ("api", "url") else word for word in name.split("_"))


@admin.register(Change)
class ChangeAdmin(InstanceAdmin):
    write_ability = None
    large = True
    icon = "history"
    intro = "Who changed what, from any interface. A secret shows only that it changed."
    list_title = "History"
    change_form_template = "accounts/change.html"
    list_display = [
        "render_object",
        "render_action",
        "render_changed_fields",
        "render_actor",
        "render_created_at",
    ]
    list_filter = [
        build_choice_filter("action", Change.Action.values),
        build_choice_filter("interface", list(INTERFACES)),
    ]
    link_filters = ["object_uid"]
    search_fields = ["object_name", "actor"]
    search_help_text = "Search by name or by who"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Change]:
        changes = super().get_queryset(request)
        if get_scope(request).can_configure:
            return changes
        return changes.exclude(
            kind__in=[model._meta.verbose_name for model in (ApiKey, Membership)]
        )

    @admin.display(description="what")
    def render_object(self, change: Change) -> str:
        return display.render_titled(change.object_name, change.kind)

    @admin.display(description="action")
    def render_action(self, change: Change) -> str:
        return display.render_badge(change.action)

    @admin.display(description="changed")
    def render_changed_fields(self, change: Change) -> str:
        names = change.fields if change.action == Change.Action.UPDATED else ()
        return display.render_snippet(", ".join(map(_format_field_name, names)))

    @admin.display(description="who")
    def render_actor(self, change: Change) -> str:
        return display.render_titled(change.actor, _describe_interface(change))

    @admin.display(description="when")
    def render_created_at(self, change: Change) -> str:
        return display.render_time_ago(change.created_at)

    def get_form_context(self, request: HttpRequest, obj: Change) -> dict[str, Any]:
        def format_value(value: object) -> str:
            return "" if value is None else jsontext.to_text(value)

        rows = [
            (_format_field_name(name), format_value(old), format_value(new))
            for name, (old, new) in obj.fields.items()
        ]
        return {"title": obj.object_name, "rows": rows, "where": _describe_interface(obj)}


class InstanceForm(forms.ModelForm[Instance]):
    name = forms.CharField(help_text="Part of the instance's API address, so it cannot be changed.")


@admin.register(Instance)
class TenantAdmin(SuperuserAdmin):
    icon = "apartment"
    intro = "An instance has its own spans, scores, webhooks, keys and members."
    form = InstanceForm
    list_display = ["render_home_link", "render_member_count", "render_created_at"]
    list_display_links = None
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Instance]:
        return Instance.objects.annotate(members=Count("memberships"))

    @admin.display(description="name", ordering="name")
    def render_home_link(self, instance: Instance) -> str:
        return display.render_link(self.get_home_url(instance), instance.name)

    @admin.display(description="members", ordering="members")
    def render_member_count(self, instance: Any) -> str:
        return display.format_number(instance.members)

    @admin.display(description="created", ordering="created_at")
    def render_created_at(self, instance: Instance) -> str:
        return display.render_time_ago(instance.created_at)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # its name is part of every API address

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        create_instance(obj.name)

    def get_url_after_save(self, request: HttpRequest, obj: Instance) -> str:
        return self.get_home_url(obj)

    def get_home_url(self, instance: Instance) -> str:
        return f"{reverse('admin:index')}?instance={instance.name}"


@admin.register(User)
class UserAdmin(SuperuserAdmin):
    icon = "person"
    intro = "Everyone who can log in. Give someone a role on an instance's Members page."
    fields = ["username", "email", "is_active", "is_superuser"]
    change_form_template = "accounts/password_holder.html"
    list_display = ["username", "render_access", "render_state", "render_last_login"]
    search_fields = ["username", "email"]
    ordering = ["username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("memberships__instance")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        texts = {
            "username": "",
            "is_active": "An inactive user cannot log in.",
            "is_superuser": "An admin of every instance, who also manages instances and users.",
        }
        return db_field.formfield(help_text=texts.get(db_field.name, ""))

    @admin.display(description="access")
    def render_access(self, user: User) -> str:
        if user.is_superuser:
            return display.render_badge("superuser", "info")
        roles = [f"{member.role} of {member.instance}" for member in user.memberships.all()]
        return display.render_snippet(", ".join(roles))

    @admin.display(description="state")
    def render_state(self, user: User) -> str:
        return display.render_badge("active" if user.is_active else "inactive")

    @admin.display(description="last login", ordering="last_login")
    def render_last_login(self, user: User) -> str:
        return display.render_time_ago(user.last_login)

    def get_form_context(self, request: HttpRequest, obj: Any) -> dict[str, Any]:
        return {"may_reset": obj and obj != request.user}

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and obj != request.user

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if obj == request.user and not (obj.is_active and obj.is_superuser):
            raise Conflict("You cannot take away your own access. Ask another superuser.")
        obj.is_staff = True
        if change:
            obj.save()
        else:
            obj.new_password = members.replace_password(obj)

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        return _render_password_page(
            request, obj, obj.new_password, self.get_admin_url("changelist")
        )

    @admin_page("<int:pk>/reset-password/", methods=["POST"])
    def reset_password(self, request: HttpRequest, pk: int) -> HttpResponse:
        user = self.get_row_or_404(request, pk)
        password = members.replace_password(user)
        return _render_password_page(request, user, password, self.get_admin_url("changelist"))


_ADMINS = Ability.CONFIGURE
add_link(Link("Settings", "API keys", "key", "admin:accounts_apikey_changelist", 60, _ADMINS))
add_link(Link("Settings", "Members", "group", "admin:accounts_membership_changelist", 70, _ADMINS))
add_link(Link("Settings", "History", "history", "admin:accounts_change_changelist", 80))
add_link(Link("Server", "Instances", "apartment", "admin:accounts_instance_changelist", 10))
add_link(Link("Server", "Users", "person", "admin:accounts_user_changelist", 20))
