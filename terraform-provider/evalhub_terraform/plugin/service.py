"""Implements Terraform's RPCs by delegating to a `Provider`."""

import json
import traceback
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import contextmanager
from typing import Any, Protocol

import grpc
from google.protobuf.message import Message

from evalhub_terraform.plugin import wire_pb2 as wire
from evalhub_terraform.plugin.interface import Block, Diagnostic, Provider, ProviderError, State
from evalhub_terraform.plugin.values import Type, decode_stored_values, decode_values, encode_values

RpcMethods = dict[str, tuple[type[Message], Callable[[Any], Message]]]


def create_handler(service: str, calls: RpcMethods) -> grpc.GenericRpcHandler:
    """Serve `calls`, each a request's type and the function that handles it."""

    def create_method_handler(
        request_type: type[Message], respond: Callable[[Any], Message]
    ) -> Any:
        return grpc.unary_unary_rpc_method_handler(
            lambda request, _context: respond(request).SerializeToString(), request_type.FromString
        )

    methods = {name: create_method_handler(*call) for name, call in calls.items()}
    return grpc.method_handlers_generic_handler(service, methods)


class Service:
    def __init__(self, provider: Provider) -> None:
        self.provider = provider

    def list_methods(self) -> RpcMethods:
        return {
            "GetProviderSchema": (wire.Empty, self.get_schema),
            "ValidateProviderConfig": (wire.Empty, _acknowledge_request),
            "ValidateDataResourceConfig": (wire.Empty, _acknowledge_request),
            "ValidateResourceConfig": (wire.ValidateRequest, self.validate_resource),
            "ConfigureProvider": (wire.ConfigureRequest, self.configure_provider),
            "UpgradeResourceState": (wire.UpgradeRequest, self.upgrade_state),
            "ReadResource": (wire.ReadRequest, self.read_resource),
            "PlanResourceChange": (wire.PlanRequest, self.plan_change),
            "ApplyResourceChange": (wire.ApplyRequest, self.apply_change),
            "ImportResourceState": (wire.ImportRequest, self.import_state),
            "ReadDataSource": (wire.DataRequest, self.read_data_source),
            # Calls in flight run to completion, so that their results reach the state.
            "StopProvider": (wire.Empty, _acknowledge_request),
        }

    def get_schema(self, _request: wire.Empty) -> wire.SchemaReply:
        provider = self.provider
        return wire.SchemaReply(
            provider=_encode_schema(provider.schema),
            resources={
                name: _encode_schema(each.schema) for name, each in provider.resources.items()
            },
            data_sources={
                name: _encode_schema(each.schema) for name, each in provider.data_sources.items()
            },
            capabilities=wire.SchemaReply.Capabilities(
                plan_destroy=True, schema_call_optional=True
            ),
        )

    def configure_provider(self, request: wire.ConfigureRequest) -> wire.Verdict:
        response = wire.Verdict()
        with _report_errors(response):
            self.provider.apply_config(
                decode_values(request.config, _get_types(self.provider.schema))
            )
        return response

    def validate_resource(self, request: wire.ValidateRequest) -> wire.Verdict:
        response = wire.Verdict()
        with _report_errors(response):
            resource = self.provider.resources[request.type_name]
            config = decode_values(request.config, _get_types(resource.schema))
            resource.validate_config(config)
            if not request.capabilities.write_only_allowed:
                for attribute in resource.schema.attributes:
                    if attribute.write_only and config[attribute.name] is not None:
                        detail = f"{attribute.name} needs Terraform or OpenTofu 1.11 or later."
                        raise ProviderError(
                            Diagnostic("Write-only attribute not supported", detail)
                        )
        return response

    def upgrade_state(self, request: wire.UpgradeRequest) -> wire.StateReply:
        types = _get_types(self.provider.resources[request.type_name].schema)
        return wire.StateReply(
            state=encode_values(decode_stored_values(request.stored.json), types)
        )

    def read_resource(self, request: wire.ReadRequest) -> wire.StateReply:
        response = wire.StateReply(state=request.state, private=request.private)
        with _report_errors(response):
            resource = self.provider.resources[request.type_name]
            types = _get_types(resource.schema)
            _set_state(
                response,
                resource.read_state(_decode_state(request.state, request.private, types)),
                types,
            )
        return response

    def plan_change(self, request: wire.PlanRequest) -> wire.PlanReply:
        response = wire.PlanReply(private=request.private)
        with _report_errors(response):
            resource = self.provider.resources[request.type_name]
            types = _get_types(resource.schema)
            prior = _decode_state(request.prior, request.private, types)
            plan = resource.plan_change(prior, decode_values(request.config, types))
            response.planned.CopyFrom(encode_values(plan.values, types))
            response.replace.extend(map(_encode_path, plan.replace))
        return response

    def apply_change(self, request: wire.ApplyRequest) -> wire.ApplyReply:
        # Terraform stores whatever state comes back, also beside an error.
        response = wire.ApplyReply(state=request.prior, private=request.private)
        with _report_errors(response):
            resource = self.provider.resources[request.type_name]
            types = _get_types(resource.schema)
            prior = _decode_state(request.prior, request.private, types)
            planned, config = (
                decode_values(request.planned, types),
                decode_values(request.config, types),
            )
            _set_state(response, resource.apply_change(prior, planned, config), types)
        return response

    def import_state(self, request: wire.ImportRequest) -> wire.ImportReply:
        response = wire.ImportReply()
        with _report_errors(response):
            resource = self.provider.resources[request.type_name]
            state = encode_values(resource.import_state(request.id), _get_types(resource.schema))
            response.imported.add(type_name=request.type_name, state=state)
        return response

    def read_data_source(self, request: wire.DataRequest) -> wire.StateReply:
        response = wire.StateReply()
        with _report_errors(response):
            source = self.provider.data_sources[request.type_name]
            types = _get_types(source.schema)
            response.state.CopyFrom(
                encode_values(source.read_values(decode_values(request.config, types)), types)
            )
        return response


class _Response(Protocol):
    @property
    def diagnostics(self) -> MutableSequence[wire.Diagnostic]: ...


@contextmanager
def _report_errors(response: _Response) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        response.diagnostics.extend(map(_encode_diagnostic, error.diagnostics))
    except Exception as error:
        # The exception's own text is left out: it may quote a secret.
        frames = "".join(traceback.format_tb(error.__traceback__))
        diagnostic = Diagnostic(f"Bug in the provider: {type(error).__name__}", frames)
        response.diagnostics.append(_encode_diagnostic(diagnostic))


def _acknowledge_request(_request: wire.Empty) -> wire.Empty:
    return wire.Empty()


def _encode_diagnostic(diagnostic: Diagnostic) -> wire.Diagnostic:
    return wire.Diagnostic(
        severity=wire.Diagnostic.ERROR,
        summary=diagnostic.summary,
        detail=diagnostic.detail,
        path=_encode_path(diagnostic.attribute) if diagnostic.attribute else None,
    )


def _encode_path(attribute: str) -> wire.Path:
    return wire.Path(steps=[wire.Path.Step(attribute=attribute)])


def _get_types(block: Block) -> dict[str, Type]:
    return {attribute.name: attribute.type for attribute in block.attributes}


def _decode_state(value: wire.Value, private: bytes, types: dict[str, Type]) -> State:
    return State(decode_values(value, types), json.loads(private or b"{}"))


def _set_state(
    response: wire.StateReply | wire.ApplyReply, state: State, types: dict[str, Type]
) -> None:
    response.state.CopyFrom(encode_values(state.values, types))
    response.private = json.dumps(state.private).encode()


def _encode_schema(block: Block) -> wire.Schema:
    attributes = [
        wire.Schema.Attribute(
            name=attribute.name,
            type=json.dumps(attribute.type).encode(),
            description=attribute.description,
            required=attribute.required,
            optional=attribute.optional,
            computed=attribute.computed,
            sensitive=attribute.sensitive,
            write_only=attribute.write_only,
        )
        for attribute in block.attributes
    ]
    return wire.Schema(
        block=wire.Schema.Block(attributes=attributes, description=block.description)
    )
