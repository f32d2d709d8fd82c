"""The flags that describe a run, whether it starts now or on a schedule."""

from dataclasses import dataclass
from typing import Annotated

from typer import BadParameter, Option

from evalhub.cli.session import get_client
from evalhub.client import ClientError, Json
from evalhub.client.catalog import omit_none, resolve_references
from evalhub.client.runs import CONFIG_REFERENCES

_RULE_LISTS = {"evaluatorIds": "evaluatorRules", "outputComparerIds": "outputComparerRules"}


@dataclass
class ScorerFlags:
    evaluator_id: Annotated[
        list[str] | None, Option(help="A template that scores each row. Repeatable.")
    ] = None
    output_comparer_id: Annotated[
        list[str] | None, Option(help="A comparer template. Repeatable.")
    ] = None
    evaluator_model: Annotated[
        str | None, Option(help="The model of those judges and comparers.")
    ] = None
    eval_connection_id: Annotated[
        str | None, Option(help="The LLM connection of judges that have none.")
    ] = None

    def build_config(self, base: object, **overrides: object) -> Json:
        """`base`, overridden by the flags, with ids in place of names."""
        if not isinstance(base, dict):
            raise ClientError("The run's config must be an object.")
        flags = omit_none(
            evaluatorIds=self.evaluator_id,
            outputComparerIds=self.output_comparer_id,
            evalConnectionId=self.eval_connection_id,
            **overrides,
        )
        config = resolve_references(get_client(), base | flags, CONFIG_REFERENCES)
        if self.evaluator_model:
            for ids, rules in _RULE_LISTS.items():
                config[rules] = self._set_model(config.get(ids) or [], config.get(rules) or [])
        return config

    def _set_model(self, templates: list[str], rules: list[Json]) -> list[Json]:
        listed = {rule.get("templateId") for rule in rules}
        added = [{"templateId": template} for template in templates if template not in listed]
        return [rule | {"model": self.evaluator_model} for rule in (*rules, *added)]


@dataclass
class RunFlags(ScorerFlags):
    webhook_id: Annotated[str | None, Option(help="The agent to run.")] = None
    webhook_url: Annotated[
        str | None, Option(help="Call it at this URL, which its allowedUrlPatterns must match.")
    ] = None
    connection_id: Annotated[str | None, Option(help="Or run a model on this connection.")] = None
    model: Annotated[str | None, Option(help="That model.")] = None
    prompt_template: Annotated[str | None, Option(help="Its prompt, with {{input}}.")] = None
    repetitions: Annotated[int | None, Option(help="How often to run each item.")] = None

    def build_config(self, base: object, **overrides: object) -> Json:
        # An unset variable in a CI script must not test the webhook's own URL instead.
        if self.webhook_url == "":
            raise BadParameter("it is empty.", param_hint="--webhook-url")
        return super().build_config(
            base,
            webhookId=self.webhook_id,
            webhookUrl=self.webhook_url,
            llmConnectionId=self.connection_id,
            model=self.model,
            promptTemplate=self.prompt_template,
            repetitions=self.repetitions,
            **overrides,
        )
