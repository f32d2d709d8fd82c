"""The template editor's form, built from what the scorer types declare, and its test form."""

from collections import defaultdict
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from evalhub import jsontext
from evalhub.admin.editors import ServiceForm
from evalhub.admin.widgets import CodeEditor, DescribedChoices, JsonField
from evalhub.db.fields import JsonTextField
from evalhub.traces.content import read_span_content
from evalhub.traces.spans import SpanData, find_span, list_recent_spans
from evalhub.traces.tree import may_be_root
from webhooks.endpoints.llm.models import LlmConnection
from webhooks.scorers.base import Overrides, Scorer, TemplateField
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.registry import get_scorer_classes
from webhooks.scorers.test_requests import Sample, build_sample_span

RECENT_SPAN_COUNT = 40
COMMON_FIELDS = ("name", "type", "description", "higher_is_better")


def get_type_fields() -> dict[str, TemplateField]:
    """Every type's fields by name. A shared one has its first declaration and last position."""
    fields: dict[str, TemplateField] = {}
    for scorer_class in get_scorer_classes().values():
        for field in scorer_class.template_fields:
            fields[field.name] = fields.pop(field.name, field)
    return fields


def build_form_field(declared: TemplateField, model_field: Any) -> forms.Field:
    options: dict[str, Any] = {"help_text": declared.help_text or model_field.help_text}
    if declared.label:
        options["label"] = declared.label
    if isinstance(model_field, JsonTextField):
        return JsonField(
            required=False, rows=declared.rows, placeholder=declared.placeholder, **options
        )
    if declared.syntax:
        options["widget"] = CodeEditor(
            declared.syntax, declared.completions, declared.rows, declared.placeholder
        )
    field: forms.Field = model_field.formfield(**options)
    return field


class TemplateForm(ServiceForm):
    class Meta:
        model = EvalTemplate
        fields = COMMON_FIELDS  # TemplateAdmin adds the types' own
        help_texts = {"higher_is_better": "Untick for a score such as toxicity."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.fields["type"] = forms.CharField(disabled=True, widget=forms.HiddenInput)
        else:
            classes = [each for each in get_scorer_classes().values() if each.is_creatable]
            self.fields["type"] = forms.ChoiceField(
                choices=[(each.type, each.label) for each in classes],
                widget=DescribedChoices({each.type: each.description for each in classes}),
                initial=classes[0].type,
            )

    def list_type_fields(self) -> list[tuple[forms.BoundField, list[str], str]]:
        """Each type-specific field, with the types that use it and its `show_when` condition."""
        types_by_field = defaultdict(list)
        for scorer_class in get_scorer_classes().values():
            for field in scorer_class.template_fields:
                types_by_field[field.name].append(scorer_class.type)
        return [
            (self[name], types_by_field[name], field.show_when)
            for name, field in get_type_fields().items()
        ]

    def clean(self) -> dict[str, Any]:
        """Drop the values and errors of fields that the chosen type does not use."""
        scorer_class = get_scorer_classes().get(self.cleaned_data.get("type", ""), Scorer)
        used_names = {*COMMON_FIELDS, *(field.name for field in scorer_class.template_fields)}
        for name in self.fields.keys() - used_names:
            self.errors.pop(name, None)
        return {name: value for name, value in self.cleaned_data.items() if name in used_names}


class TestRunForm(forms.Form):
    """What a test scores, and the overrides that a rule or an experiment would bring."""

    prefix = "test"
    span = forms.CharField(required=False, widget=forms.Select)
    connection = forms.ModelChoiceField(
        LlmConnection.objects.none(), required=False, empty_label=None, label="LLM connection"
    )
    expected_output = JsonField(
        or_text=True, required=False, rows=1, help_text="Fill it in to test as an experiment."
    )
    item_metadata = JsonField(
        required=False, rows=1, placeholder='e.g. {"expectedTools": ["lookup"]}'
    )
    params = JsonField(required=False, label="Values for its settings", rows=1, placeholder="{}")

    def __init__(self, instance_id: int, *args: Any) -> None:
        super().__init__(*args)
        self.instance_id = instance_id
        connections = LlmConnection.objects.filter(instance=instance_id)
        self.fields["connection"].queryset = connections.order_by("-is_default", "name")  # type: ignore[attr-defined]

    def load_span_choices(self) -> None:
        """Offer the recent spans that have content, and the roots of their traces."""
        spans = list_recent_spans(self.instance_id, RECENT_SPAN_COUNT)
        trace_ids = {span.trace_id for span in spans if span.has_content}
        choices = [
            (f"{span.trace_id}/{span.span_id}", _format_span_label(span))
            for span in spans
            if span.has_content or (may_be_root(span) and span.trace_id in trace_ids)
        ]
        self.fields["span"].widget.choices = [("", "A sample span"), *choices]

    def get_sample(self) -> Sample:
        """Raises ValidationError if the chosen span is gone."""
        self.is_valid()
        trace_id, _, span_id = self.cleaned_data.get("span", "").partition("/")
        span = find_span(self.instance_id, trace_id, span_id) if trace_id else build_sample_span()
        if span is None:
            raise ValidationError("That span is no longer stored. Choose another.")
        expected_output, metadata = map(self.cleaned_data.get, ("expected_output", "item_metadata"))
        is_item = expected_output is not None or metadata is not None
        return Sample(self.instance_id, span, is_item, expected_output, metadata)

    def get_overrides(self, template: EvalTemplate) -> Overrides:
        if not self.is_valid():
            raise ValidationError([error for field in self for error in field.errors])
        scorer_class, cleaned = template.scorer_class, self.cleaned_data
        connection = cleaned["connection"] if scorer_class.uses_connection else None
        params = cleaned["params"] if scorer_class.uses_params else None
        return Overrides(connection_uid=connection.uid if connection else "", params=params)


def _format_span_label(span: SpanData) -> str:
    content = read_span_content(span)
    text = (
        jsontext.to_text(content.output or content.input or "")
        if span.has_content
        else "the whole trace"
    )
    return jsontext.sanitize_text(f"{span.started_at:%H:%M:%S} {span.name[:40]}: {text[:60]}")
