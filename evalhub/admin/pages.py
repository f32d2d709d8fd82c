"""Helpers for admin pages that are not a model's plain list or form."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme

from evalhub.accounts.roles import Ability
from evalhub.admin.scope import find_scope
from evalhub.errors import Busy, Conflict

USER_ERRORS = (ValidationError, Conflict, Busy)


def admin_page[View: Callable[..., Any]](
    route: str, ability: Ability = Ability.READ, *, methods: Sequence[str] = ("GET",)
) -> Callable[[View], View]:
    """Serves an InstanceAdmin's method at `route`, named `admin:<app>_<model>_<method>`."""

    def decorate(view: View) -> View:
        view.page_options = (route, ability, methods)  # type: ignore[attr-defined]
        return view

    return decorate


def render_page(
    request: HttpRequest, template: str, context: dict[str, Any], *, status: int = 200
) -> TemplateResponse:
    """A whole page. The context may hold `title`, and `crumbs` as (label, URL) pairs."""
    request.current_app = admin.site.name
    context = {**admin.site.each_context(request), **context}
    return TemplateResponse(request, template, context, status=status)


def render_fragment(
    request: HttpRequest, template: str, context: dict[str, Any]
) -> TemplateResponse:
    """A fragment of a page, for htmx to swap in."""
    return TemplateResponse(request, template, {"scope": find_scope(request), **context})


def render_error_response(
    request: HttpRequest, status: int, title: str, text: str
) -> TemplateResponse:
    context = {"title": title, "text": text}
    response = render_page(request, "evalhub/error.html", context, status=status)
    response.render()
    return response


def get_next_url(request: HttpRequest) -> str | None:
    """The `next` parameter, if it stays on this site."""
    url = request.GET.get("next")
    return url if url and url[0] == "/" and url_has_allowed_host_and_scheme(url, None) else None


def list_error_messages(error: Exception) -> list[str]:
    return error.messages if isinstance(error, ValidationError) else [str(error)]


def add_form_error(form: forms.BaseForm, error: Exception) -> None:
    """Shows an operation's error beside the fields it names, or else above the form."""
    if not isinstance(error, ValidationError) or not hasattr(error, "error_dict"):
        form.add_error(None, ValidationError(list_error_messages(error)))
        return
    for name, texts in error.message_dict.items():
        if name not in form.fields and name != NON_FIELD_ERRORS:
            texts = [f"{name.replace('_', ' ').capitalize()}: {text}" for text in texts]
        form.add_error(name if name in form.fields else None, ValidationError(texts))


@contextmanager
def catch_form_errors(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except USER_ERRORS as error:
        add_form_error(form, error)


@contextmanager
def catch_errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except USER_ERRORS as error:
        messages.error(request, " ".join(list_error_messages(error)))
