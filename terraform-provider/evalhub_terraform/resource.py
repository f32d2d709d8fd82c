"""The one implementation behind every resource type."""

from evalhub.client import Json, NotFoundError
from evalhub_terraform import planning, secrets, validation
from evalhub_terraform.conversion import to_api
from evalhub_terraform.diagnostics import translate_errors
from evalhub_terraform.plugin.interface import Diagnostic, Plan, ProviderError, State
from evalhub_terraform.plugin.values import Values, is_known
from evalhub_terraform.schema import ResourceSchema
from evalhub_terraform.session import Session
from evalhub_terraform.state_refresh import (
    digest_normalized_values,
    refresh_values,
    resolve_unknowns,
)

FORCE_DESTROY = "force_destroy"
DIGESTS_KEY = "respelled"  # stored in users' state files


class Resource:
    def __init__(self, schema: ResourceSchema, session: Session) -> None:
        self.schema = schema
        self.session = session

    def validate_config(self, config: Values) -> None:
        if diagnostics := validation.validate_config(self.schema, config):
            raise ProviderError(*diagnostics)

    def import_state(self, import_id: str) -> Values:
        return {"id": import_id}

    def read_state(self, state: State) -> State:
        if self.session.settings is None and state.private:
            return state  # cannot refresh until the provider block is known
        with translate_errors("read", self.schema):
            self.session.check_instance(state.private)
            response = self._find_object(state)
        if response is None:
            return State({})
        if response.get("managed"):
            detail = (
                f"{response['id']} is managed by evalhub and cannot change. Refer to it by its id."
            )
            raise ProviderError(Diagnostic(f"Cannot import the {self.schema.noun}", detail))
        digests = state.private.get(DIGESTS_KEY, {})
        values = refresh_values(self.schema, state.values, response, digests)
        return State(values, state.private | self.session.location)

    def plan_change(self, prior: State, config: Values) -> Plan:
        if not config:
            self._check_destroy(prior.values)
            return Plan({})
        plan = planning.build_plan(self.schema, prior, config, self.session.dataset_names)
        if prior.values and self._is_dataset():
            self.session.dataset_names[prior.values["dataset_id"]] = plan.values["id"]
        return plan

    def apply_change(self, prior: State, planned: Values, config: Values) -> State:
        if not planned:
            return self._delete_object(prior)
        is_create = not prior.values
        sent_secrets = secrets.list_pending_secrets(self.schema, prior, planned)
        body = self._build_body(planned, is_create=is_create)
        body |= {
            secret.api_name: secrets.get_secret_value(secret, config) for secret in sent_secrets
        }
        with translate_errors("create" if is_create else "update", self.schema):
            self.session.check_instance({} if is_create else prior.private)
            response = (
                self._create_object(planned, body)
                if is_create
                else self._update_object(prior, planned, body)
            )
        values = resolve_unknowns(self.schema, planned, response)
        private = {
            **prior.private,
            **self.session.location,
            DIGESTS_KEY: digest_normalized_values(self.schema, config, response),
        }
        if sent_secrets:
            private[secrets.REVISION] = values[secrets.REVISION]
        return State(values, private)

    def _get_object(self, object_id: str) -> Json | None:
        try:
            response: Json = self.session.client.get(self.schema.build_route(object_id))
        except NotFoundError:
            return None
        return response

    def _find_object(self, state: State) -> Json | None:
        response = self._get_object(state.values["id"])
        dataset_id = self.schema.id_is_dataset_name and state.values["dataset_id"]
        if dataset_id:
            if (
                response
                and response[self.schema.get_attribute("dataset_id").api_name] == dataset_id
            ):
                return response
            # The dataset may only have been renamed, and another given its name.
            for dataset in self.session.client.iterate("datasets"):
                if dataset["id"] == dataset_id:
                    return self._get_object(dataset["name"])
        if dataset_id or response is None:
            self.session.check_deleted(state.private)
        return response

    def _is_dataset(self) -> bool:
        """True of a dataset itself. Its items and its schedule only follow that name."""
        name = self.schema.dataset_name
        return name is not None and not self.schema.get_attribute(name).replaces

    def _build_body(self, planned: Values, *, is_create: bool) -> Json:
        """Every field, defaults included, since the server keeps what an update omits."""
        variant = planned[self.schema.variant] if self.schema.variant else None
        sends_immutable = is_create and self.schema.collection is not None
        return {
            attribute.api_name: to_api(attribute, planned[attribute.name])
            for attribute in self.schema.readable_attributes
            if attribute.settable and attribute.applies_to(variant)
            if is_known(planned[attribute.name]) and (sends_immutable or not attribute.replaces)
        }

    def _create_object(self, planned: Values, body: Json) -> Json:
        if self.schema.collection:
            return dict(self.session.client.post(self.schema.collection, body))
        name = planned[self.schema.dataset_name or ""]
        if self._get_object(name) is not None:  # a PUT would overwrite it silently
            detail = f"The dataset {name} already has a schedule. Import it by the dataset's name."
            summary = f"Cannot create the {self.schema.noun}"
            raise ProviderError(Diagnostic(summary, detail, self.schema.dataset_name))
        return dict(self.session.client.put(self.schema.build_route(name), body))

    def _update_object(self, prior: State, planned: Values, body: Json) -> Json:
        # A dataset is renamed at its old route. By then its schedule is at the new one.
        current = prior.values if self._is_dataset() else planned
        route = self.schema.build_route(current["id"])
        return dict(self.session.client.request(self.schema.update_method, route, body=body))

    def _check_destroy(self, old: Values) -> None:
        """Fail in the plan: the items would be deleted before the server rejected the dataset."""
        if old.get(FORCE_DESTROY) is not False or self.session.settings is None:
            return
        with translate_errors("read", self.schema):
            response = self._get_object(old["id"])
        if response and response["runCount"]:
            detail = (
                f"Destroying {old['id']} would delete its runs too ({response['runCount']}). "
                f"To allow that, first apply it with {FORCE_DESTROY} = true."
            )
            raise ProviderError(Diagnostic("The dataset has runs", detail))

    def _delete_object(self, prior: State) -> State:
        query = {"force": True} if prior.values.get(FORCE_DESTROY) else None
        with translate_errors("destroy", self.schema):
            self.session.check_instance(prior.private)
            try:
                self.session.client.delete(self.schema.build_route(prior.values["id"]), query)
            except NotFoundError:
                self.session.check_deleted(prior.private)
        return State({})
