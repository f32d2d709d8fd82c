"""The rule editor's form, whose fields follow the chosen template."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.html import escape

from evalhub import jsontext
from evalhub.admin.editors import ServiceForm
from evalhub.admin.widgets import DescribedChoices, JsonField, PlainTextarea
from webhooks.rules.admin import filter_rows
from webhooks.rules.models import Rule
from webhooks.scorers.models import EvalTemplate

TARGETS = {
    "trace": ("Final answers", "Each trace once, on its root span."),
    "generation": ("Model calls", "Each call to a model."),
    "span": ("Every span", "Tools and agents too, if they have content."),
}
_PARAM = "param_"


def get_rule_target(rule: Rule) -> str:
    if rule.root_spans_only:
        return "trace"
    return "generation" if rule.generation_spans_only else "span"


def filter_live_templates(templates: QuerySet[EvalTemplate]) -> QuerySet[EvalTemplate]:
    """Those that need no expected output."""
    excluded = [each.pk for each in templates.only("type", "uid") if not each.scores_live_spans]
    return templates.exclude(pk__in=excluded)


class RuleForm(ServiceForm):
    target = forms.ChoiceField(
        label="What to score",
        choices=[(value, label) for value, (label, _) in TARGETS.items()],
        widget=DescribedChoices({value: text for value, (_, text) in TARGETS.items()}),
    )
    filters = filter_rows.FiltersField()
    variable_mapping = JsonField(
        required=False,
        rows=1,
        placeholder='e.g. {"question": "input"}',
        help_text="Needed only for variables that are not named after a part of the span.",
    )
    model_params = JsonField(
        required=False,
        label="Model settings",
        rows=1,
        placeholder='e.g. {"model": "gpt-4o-mini"}',
        help_text="They override the template's.",
    )

    class Meta:
        model = Rule
        fields = [
            *("name", "template", "enabled", "sampling_rate", "max_invocations_per_hour"),
            *("connection", "variable_mapping", "model_params"),
        ]
        labels = {"max_invocations_per_hour": "Hourly cap"}
        help_texts = {"max_invocations_per_hour": "Evaluations beyond it are dropped. 0 is no cap."}
        widgets = {
            "sampling_rate": forms.NumberInput({"step": "any", "min": 0, "max": 1}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rule = self.instance
        self.initial["target"] = get_rule_target(rule) if rule.pk else "trace"
        self.initial["filters"] = filter_rows.to_rows(rule.filters)
        self.fields["filters"].stored = rule.filters  # type: ignore[attr-defined]
        self.template_row = self._limit_template_choices()
        if self.template_row and not rule.pk:
            self.initial["name"] = self.template_row.name
        if self.template_row is None or not self.template_row.scorer_class.uses_connection:
            for name in ("connection", "variable_mapping", "model_params"):
                del self.fields[name]
        elif not rule.pk:
            default = self.fields["connection"].queryset.order_by("-is_default").first()  # type: ignore[attr-defined]
            self.initial["connection"] = default
        for spec in (self.template_row and self.template_row.params) or ():
            value = (rule.params or {}).get(spec["name"])
            self.fields[_PARAM + spec["name"]] = _build_param_field(spec, value)

    def _limit_template_choices(self) -> EvalTemplate | None:
        """Narrows the choice to what can score live spans, and returns the chosen one."""
        field: Any = self.fields["template"]
        field.queryset = filter_live_templates(field.queryset)
        field.label_from_instance = lambda each: f"{each.name} ({each.get_type_display()})"
        field.disabled = bool(self.instance.pk)
        selected = self.instance.template_id or self["template"].value()
        try:
            template: EvalTemplate | None = field.to_python(selected)
        except forms.ValidationError:
            return None
        return template

    def param_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(_PARAM)]

    def get_changes(self) -> dict[str, Any]:
        cleaned, changes = self.cleaned_data, super().get_changes()
        changes["root_spans_only"] = cleaned["target"] == "trace"
        if cleaned["target"] != "trace":
            changes["generation_spans_only"] = cleaned["target"] == "generation"
        values = {
            field.name.removeprefix(_PARAM): cleaned[field.name] for field in self.param_fields()
        }
        changes["params"] = {name: v for name, v in values.items() if v is not None} or None
        return changes


class _LinesField(forms.CharField):
    """A list of strings, one on each line."""

    def to_python(self, value: Any) -> Any:
        return [line for line in (value or "").split("\n") if line.strip()] or None

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value


def _build_param_field(spec: Mapping[str, Any], value: Any) -> forms.Field:
    """A field for one setting of a code template. Left blank, it cleans to None: the default."""
    kind, default = spec["type"], spec.get("default")
    notes = [spec.get("description"), "One on each line." if kind == "string_list" else None]
    if default not in (None, "", []):
        notes.append(f"Default: {jsontext.to_text(default)}")
    common: dict[str, Any] = {
        "label": spec.get("label") or spec["name"].replace("_", " ").capitalize(),
        # Django takes help text for HTML.
        "help_text": escape(" ".join(filter(None, notes))),
        "required": bool(spec.get("required")) and default is None,
        "initial": value,
    }
    if kind in ("boolean", "enum"):
        options = {jsontext.to_text(each): each for each in spec.get("options") or (True, False)}
        common["initial"] = "" if value is None else jsontext.to_text(value)
        choices = [("", "Default"), *((text, text) for text in options)]
        return forms.TypedChoiceField(
            choices=choices, coerce=options.__getitem__, empty_value=None, **common
        )
    if kind == "string_list":
        return _LinesField(widget=PlainTextarea({"rows": 3}), **common)
    if kind in ("string", "text"):
        widget = PlainTextarea({"rows": 3}) if kind == "text" else forms.TextInput()
        return forms.CharField(widget=widget, strip=False, empty_value=None, **common)
    by_kind: dict[str, type[forms.Field]] = {
        "integer": forms.IntegerField,
        "number": forms.FloatField,
        "json": JsonField,
    }
    return by_kind[kind](**common)
