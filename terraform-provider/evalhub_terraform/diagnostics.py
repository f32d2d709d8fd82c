"""The client's errors as the diagnostics that Terraform shows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from evalhub import client
from evalhub_terraform.plugin.interface import Diagnostic, ProviderError
from evalhub_terraform.schema import Attribute, ResourceSchema

_SUMMARIES: dict[type[client.ClientError], str] = {
    client.UnreachableError: "The evalhub server is unreachable",
    client.UnauthorizedError: "The API key is not accepted",
    client.ForbiddenError: "The API key's role does not allow this",
    client.WrongInstanceError: "Wrong instance",
    client.RouteNotFoundError: "No evalhub API at deployment_url",
}


def build_attribute_diagnostic(attribute: Attribute, reason: str) -> Diagnostic:
    # Terraform prints the source of the attribute in a diagnostic's path, so omit a secret's.
    attribute_name = None if attribute.sensitive else attribute.name
    return Diagnostic(f"Invalid {attribute.name}", reason, attribute_name)


@contextmanager
def translate_errors(action: str, schema: ResourceSchema) -> Iterator[None]:
    """Convert the client's errors to diagnostics for the attributes that the server names."""
    try:
        yield
    except client.ClientError as error:
        summary = _SUMMARIES.get(type(error), f"Cannot {action} the {schema.noun}")
        fallback = Diagnostic(summary, str(error))
        details = error.details if isinstance(error, client.ApiError) else ()
        diagnostics = [_locate_error(detail, schema) or fallback for detail in details] or [
            fallback
        ]
        raise ProviderError(*dict.fromkeys(diagnostics)) from None


def _locate_error(detail: client.ErrorDetail, schema: ResourceSchema) -> Diagnostic | None:
    field = re.split(r"[.\[]", detail.field or "")[0]
    for attribute in schema.attributes:
        if attribute.field == field and attribute.settable:
            # The message starts with the field's path, which is kept only if it is nested.
            return build_attribute_diagnostic(attribute, detail.message.removeprefix(f"{field}: "))
    return None
