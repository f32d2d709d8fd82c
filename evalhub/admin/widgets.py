"""Form fields and widgets that several apps share."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from evalhub import jsontext
from evalhub.admin.display import format_json


class PlainTextarea(forms.Textarea):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        # Browsers send every line break as CRLF, which would make an untouched text differ.
        text = data.get(name)
        return text and text.replace("\r\n", "\n")


class CodeEditor(PlainTextarea):
    """An Ace editor over a textarea. Typing `{{` lists `placeholders`."""

    class Media:
        js = ["django_ace/ace/ace.js", "django_ace/ace/ext-language_tools.js", "evalhub/editor.js"]

    def __init__(
        self,
        mode: str = "json",
        placeholders: Sequence[str] = (),
        rows: int = 6,
        placeholder: str = "",
    ) -> None:
        """`mode` is json, python or text. `placeholder` is shown while it is empty."""
        attrs = {"data-editor": mode, "data-placeholders": jsontext.dumps(list(placeholders))}
        super().__init__({**attrs, "rows": rows, "placeholder": placeholder})


class LongSelect(forms.Select):
    """Django renders a template for each option, which is slow for a thousand of them."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        selected = self.format_value(value) or ()
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" * (str(key) in selected), label) for key, label in self.choices),
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


class LongCheckboxes(forms.CheckboxSelectMultiple):
    """As LongSelect, for checkboxes."""

    def box_attrs(self, key: str) -> dict[str, Any]:
        return {}

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        selected = set(self.format_value(value) or ())
        boxes = format_html_join(
            "",
            '<div><label><input type="checkbox" name="{}" value="{}"{}> {}</label></div>',
            (
                (
                    name,
                    key,
                    flatatt({"checked": str(key) in selected, **self.box_attrs(key)}),
                    label,
                )
                for key, label in self.choices
            ),
        )
        return format_html("<div{}>{}</div>", flatatt(self.build_attrs(self.attrs, attrs)), boxes)


class DescribedChoices(forms.RadioSelect):
    """Radio buttons, each with a line that says what it means."""

    def __init__(self, descriptions: Mapping[str, str]) -> None:
        super().__init__({"class": "described"})
        self.descriptions = descriptions

    def create_option(self, name: str, value: Any, label: Any, *args: Any, **kwargs: Any) -> Any:
        label = format_html(
            '<span><strong>{}</strong><span class="eh-sub">{}</span></span>',
            label,
            self.descriptions[value],
        )
        return super().create_option(name, value, label, *args, **kwargs)


class JsonField(forms.CharField):
    """Any JSON value. With `or_text`, what is not JSON is taken as a string. Blank is None."""

    def __init__(
        self, *, or_text: bool = False, rows: int = 4, placeholder: str = "", **kwargs: Any
    ) -> None:
        kwargs.setdefault("widget", CodeEditor(rows=rows, placeholder=placeholder))
        super().__init__(**kwargs)
        self.or_text = or_text
        self.empty_values = [None, ""]

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        if not text:
            return None
        try:
            return jsontext.parse_json_or_text(text) if self.or_text else jsontext.loads(text)
        except jsontext.JsonError as error:
            raise ValidationError(f"This is not valid JSON: {error}.") from None

    def bound_data(self, data: Any, initial: Any) -> Any:
        return initial if self.disabled else _RawInput(data or "")

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, _RawInput) else format_json(value)


class _RawInput(str):
    """Text as the user typed it, as against a stored value that happens to be a string."""
