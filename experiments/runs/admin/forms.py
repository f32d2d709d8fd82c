"""The forms that build a RunConfig or a ScorerConfig."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.utils.html import format_html

from evalhub.accounts.models import Instance
from evalhub.admin.pages import catch_form_errors
from evalhub.admin.widgets import CodeEditor, DescribedChoices, LongCheckboxes, LongSelect
from evalhub.outbound.addresses import MAX_URL_LENGTH
from experiments.datasets.models import Dataset
from experiments.formatting import format_count
from experiments.runs.config import RunConfig, ScorerEntry
from experiments.runs.models import MAX_PROMPT_CHARACTERS, MAX_REPETITIONS
from experiments.runs.resolution import resolve_config
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.endpoints.models import Webhook
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import get_type_choices

RULE_PREFIX = "rule:"

_TARGET_DESCRIPTIONS = {
    "webhook": "Each item is posted to a webhook. The endpoint owns the prompt and the model.",
    "model": "Each item fills a prompt, which is sent through an LLM connection.",
}
# The form field for each config field.
_FORM_FIELDS = {
    "dataset_id": "dataset",
    "run_name": "run_name",
    "repetitions": "repetitions",
    "webhook_id": "webhook",
    "webhook_url": "webhook_url",
    "llm_connection_id": "connection",
    "model": "model",
    "prompt_template": "prompt_template",
    "eval_connection_id": "eval_connection",
}


class ScorerCheckboxes(LongCheckboxes):
    judges: frozenset[str] = frozenset()  # the choices that need the evaluator LLM connection

    def box_attrs(self, key: str) -> dict[str, Any]:
        return {"data-needs-connection": key in self.judges}


class ScorersForm(forms.Form):
    scorers = forms.MultipleChoiceField(
        widget=ScorerCheckboxes({"class": "described"}), required=False
    )
    eval_connection = forms.ChoiceField(
        label="Evaluator LLM connection",
        required=False,
        help_text="For the judges and comparers that have no connection of their own.",
    )

    class Media:
        css = {"all": ["experiments/runs.css"]}
        js = ["experiments/runs.js"]

    def __init__(self, instance: Instance, data: Any, initial_config: RunConfig | None = None):
        super().__init__(data)
        self.instance = instance
        self.initial_config = config = initial_config or RunConfig()
        templates = EvalTemplate.objects.filter(instance=instance).defer("prompt", "source_code")
        self._templates = {each.uid: each for each in templates.order_by("managed", "type", "name")}
        # Only a rule that overrides its template's settings is a choice of its own.
        rules = Rule.objects.filter(instance=instance).select_related("template").order_by("name")
        rules = rules.filter(Q(connection__isnull=False) | Q(params__isnull=False))
        self._rules = {RULE_PREFIX + rule.uid: rule for rule in rules}
        self._entries = {
            self._get_choice_key(entry): entry
            for entry in config.evaluator_rules + config.output_comparer_rules
        }
        self._set_scorer_choices()
        self.connections = list(LlmConnection.objects.filter(instance=instance))
        self.connections.sort(key=lambda connection: not connection.is_default)
        self.set_choices("eval_connection", self.connections)
        self.initial = {
            field: value for name, field in _FORM_FIELDS.items() if (value := getattr(config, name))
        }
        self.initial["scorers"] = [
            *config.evaluator_ids,
            *config.output_comparer_ids,
            *self._entries,
        ]

    def set_choices(self, field: str, resources: Iterable[Webhook | LlmConnection]) -> None:
        choices = [(resource.uid, resource.name) for resource in resources]
        self.fields[field].choices = choices or [("", "None yet")]  # type: ignore[attr-defined]

    def build_config(self) -> RunConfig:
        keys = self.cleaned_data["scorers"]
        needs_connection = self.fields["scorers"].widget.judges.intersection(keys)
        config = RunConfig(
            eval_connection_id=self.cleaned_data["eval_connection"] if needs_connection else ""
        )
        for key in keys:
            rule = self._rules.get(key)
            template = rule.template if rule else self._templates[key]
            template_ids, entries = config.evaluator_ids, config.evaluator_rules
            if not template.scorer_class.scores_live_spans:
                template_ids, entries = config.output_comparer_ids, config.output_comparer_rules
            if key in self._entries:
                entries.append(self._entries[key])
            elif rule:
                entries.append(ScorerEntry(template.uid, rule.uid, rule.name))
            else:
                template_ids.append(key)
        return config

    @contextmanager
    def catch_errors(self) -> Iterator[None]:
        """Show a service's error on a config field beside the matching form field."""
        with catch_form_errors(self):
            try:
                yield
            except ValidationError as error:
                for name, errors in error.update_error_dict({}).items():
                    is_scorer = name.startswith(("evaluator_", "output_comparer_"))
                    field = "scorers" if is_scorer else _FORM_FIELDS.get(name)
                    self.add_error(field if field in self.fields else None, ValidationError(errors))

    def _get_choice_key(self, entry: ScorerEntry) -> str:
        rule_key = RULE_PREFIX + entry.rule_id
        return rule_key if rule_key in self._rules else entry.template_id

    def _set_scorer_choices(self) -> None:
        type_labels = dict(get_type_choices())
        field: Any = self.fields["scorers"]
        field.choices = [
            (uid, _render_label(template.name, type_labels[template.type], template.description))
            for uid, template in self._templates.items()
        ] + [
            (
                key,
                _render_label(
                    rule.name, "Rule", f"{rule.template.name}, with this rule's settings."
                ),
            )
            for key, rule in self._rules.items()
        ]
        field.widget.judges = frozenset(
            uid
            for uid, template in self._templates.items()
            if template.scorer_class.uses_connection
            and not self._entries.get(uid, ScorerEntry()).llm_connection_id
        )


class RunForm(ScorersForm):
    dataset = forms.ChoiceField(widget=LongSelect)
    run_name = forms.CharField(
        label="Name",
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": "The next run number"}),
    )
    repetitions = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=MAX_REPETITIONS,
        help_text="Calls for each item. More of them average out a noisy agent.",
    )
    target = forms.ChoiceField(
        label="Run against",
        choices=[("webhook", "Your own agent"), ("model", "A model")],
        widget=DescribedChoices(_TARGET_DESCRIPTIONS),
    )
    webhook = forms.ChoiceField(required=False, widget=LongSelect)
    webhook_url = forms.CharField(
        label="Preview URL",
        required=False,
        max_length=MAX_URL_LENGTH,
        widget=forms.TextInput({"placeholder": "The webhook's own URL"}),
        help_text="Another deployment to call. It must match the webhook's allowed URL patterns.",
    )
    connection = forms.ChoiceField(label="LLM connection", required=False)
    model = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": "The connection's default"}),
    )
    prompt_template = forms.CharField(
        label="Prompt",
        required=False,
        strip=False,
        max_length=MAX_PROMPT_CHARACTERS,
        initial="{{input}}",
        widget=CodeEditor("text", ("input", "metadata", "id"), rows=5),
        help_text="{{input}} is the item's input, and {{input.question}} one of its fields.",
    )

    def __init__(
        self,
        instance: Instance,
        data: Any,
        *,
        dataset: Dataset | None = None,
        initial_config: RunConfig | None = None,
    ) -> None:
        """With `dataset`, as in a schedule, the form asks for neither a dataset nor a name."""
        super().__init__(instance, data, initial_config)
        self.fixed_dataset = dataset
        if dataset:
            del self.fields["dataset"], self.fields["run_name"]
        else:
            self.datasets = list(Dataset.objects.filter(instance=instance).order_by("-updated_at"))
            self.fields["dataset"].choices = [  # type: ignore[attr-defined]
                (each.uid, f"{each.name} ({format_count(each.item_count, 'item')})")
                for each in self.datasets
            ]
        # A webhook that a template uses is a scorer, and so is unlikely to be the agent.
        webhooks = Webhook.objects.filter(instance=instance).annotate(uses=Count("templates"))
        self.set_choices("webhook", webhooks.only("uid", "name").order_by("uses", "name"))
        self.set_choices("connection", self.connections)
        config = self.initial_config
        is_model_run = config.llm_connection_id and not config.webhook_id
        self.initial["target"] = "model" if is_model_run else "webhook"

    def build_config(self) -> RunConfig:
        """Fields that the form does not show keep their values from `initial_config`."""
        values = self.cleaned_data
        config = replace(
            super().build_config(),
            dataset_id=values.get("dataset", ""),
            run_name=values.get("run_name", ""),
            repetitions=values["repetitions"],
            description=self.initial_config.description,
            metadata=self.initial_config.metadata,
        )
        if values["target"] == "webhook":
            return replace(config, webhook_id=values["webhook"], webhook_url=values["webhook_url"])
        return replace(
            config,
            llm_connection_id=values["connection"],
            model=values["model"],
            prompt_template=values["prompt_template"],
            model_params=self.initial_config.model_params,
        )

    def clean(self) -> None:
        required = "webhook" if self.cleaned_data.get("target") == "webhook" else "connection"
        if self.cleaned_data.get(required) == "":
            self.add_error(required, "Choose one.")
        if self.fixed_dataset and not self.errors:
            with self.catch_errors():
                config = replace(self.build_config(), dataset_id=self.fixed_dataset.uid)
                resolve_config(self.instance, config)


def _render_label(name: str, kind: str, description: str) -> str:
    return format_html(
        '<span class="run-scorer"><span class="eh-row between"><strong class="eh-clip">{}</strong>'
        '<span class="eh-badge">{}</span></span><span class="eh-sub eh-snippet">{}</span></span>',
        name,
        kind,
        description,
    )
