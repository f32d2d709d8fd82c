"""Converts exceptions to the API's error body, which has the two forms that clients read."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.core import exceptions as django_errors
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions

from evalhub import jsontext
from evalhub.api.names import to_camel_case
from evalhub.db.database_errors import is_outage, log_outage
from evalhub.errors import Busy, Conflict

log = logging.getLogger(__name__)

MAX_PROBLEMS = 20
_NO_FIELD = ("non_field_errors", django_errors.NON_FIELD_ERRORS)

Problem = dict[str, str]


def handle_exception(error: Exception, context: Mapping[str, Any]) -> HttpResponse:
    match error:
        case exceptions.ValidationError() | django_errors.ValidationError():
            problems = list_problems(error, getattr(context["view"], "wire_names", {}))
            return _build_response(
                409 if any(p["code"] == "taken" for p in problems) else 400, problems
            )
        case exceptions.APIException():
            response = build_error_response(
                error.status_code, str(error.get_codes()), str(error.detail)
            )
            if error.status_code == 401:
                response["WWW-Authenticate"] = "Bearer"
            return response
        case Http404():
            return build_error_response(404, "not_found", str(error))
        case django_errors.SuspiciousOperation():
            return build_error_response(400, "invalid", str(error))
        case Conflict():
            dependents = [{"id": uid, "name": name} for uid, name in error.dependents]
            return build_error_response(409, "conflict", error.message, dependents=dependents)
        case IntegrityError():
            return build_error_response(
                409, "conflict", "Another change got there first. Try again."
            )
        case Busy():
            return _build_retry_response(429, "busy", str(error))
    if is_outage(error):
        log_outage(error)
        return _build_retry_response(
            503, "unavailable", "The database is unavailable. Try again shortly."
        )
    log.error("A request failed", exc_info=error)
    return build_error_response(
        500, "internal", "evalhub failed on this request. Its log says where."
    )


def list_problems(
    error: exceptions.ValidationError | django_errors.ValidationError,
    wire_names: Mapping[str, str] | None = None,
) -> list[Problem]:
    """Each error with its field, named as the API names it."""
    if isinstance(error, exceptions.ValidationError):
        return list(_iter_serializer_problems(error.detail, ""))[:MAX_PROBLEMS]
    names = {**dict.fromkeys(_NO_FIELD, ""), "uid": "id", **(wire_names or {})}
    return [
        _build_problem(names.get(field, to_camel_case(field)), message, field_error.code)
        for field, field_errors in error.update_error_dict({}).items()
        for field_error in field_errors
        for message in field_error.messages
    ][:MAX_PROBLEMS]


def build_error_response(status: int, code: str, message: str, **extra: Any) -> HttpResponse:
    return _build_response(status, [_build_problem("", message, code)], **extra)


@csrf_exempt
def no_route(request: HttpRequest, **_: str) -> HttpResponse:
    return build_error_response(
        404, "no_route", f"There is no route {request.path}. See /api/docs/."
    )


def _iter_serializer_problems(detail: Any, path: str) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            if isinstance(key, int):
                yield from _iter_serializer_problems(inner, f"{path}[{key}]")
            else:
                segment = "" if key in _NO_FIELD else key
                yield from _iter_serializer_problems(inner, f"{path}.{segment}".strip("."))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            nested = isinstance(inner, dict)
            yield from _iter_serializer_problems(inner, f"{path}[{index}]" if nested else path)
    else:
        yield _build_problem(path, str(detail), detail.code)


def _build_problem(field: str, message: str, code: str | None) -> Problem:
    problem = {"message": f"{field}: {message}" if field else message, "code": code or "invalid"}
    if field:
        problem["field"] = field
    return {name: jsontext.sanitize_text(text) for name, text in problem.items()}


def _build_retry_response(status: int, code: str, message: str) -> HttpResponse:
    response = build_error_response(status, code, message)
    response["Retry-After"] = "2"
    return response


def _build_response(status: int, problems: list[Problem], **extra: Any) -> HttpResponse:
    message = " ".join(problem["message"] for problem in problems)
    body = {"message": message, "error": HTTPStatus(status).phrase, "errors": problems, **extra}
    return HttpResponse(jsontext.dump_bytes(body), status=status, content_type="application/json")
