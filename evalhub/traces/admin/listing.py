"""The list of traces: its filters and its rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from evalhub.admin.paging import PAGE_SIZE, get_int_parameter
from evalhub.traces.admin import hooks
from evalhub.traces.search import (
    MAX_ATTRIBUTE_FILTERS,
    MAX_FILTER_LENGTH,
    Cursor,
    TraceFilter,
    TraceSearch,
)
from evalhub.traces.spans import to_datetime
from evalhub.traces.state import COMPLETE, PARTIAL

MAX_AUTOMATIC_SCAN = 200_000  # traces; a search then waits for a click
_PROGRESS_PARAMETERS = ("cursor", "scanned", "shown")


def _build_text_field(label: str) -> forms.CharField:
    return forms.CharField(required=False, max_length=MAX_FILTER_LENGTH, label=label)


class TraceFilterForm(forms.Form):
    q = _build_text_field("Search")
    where = forms.Field(required=False, widget=forms.MultipleHiddenInput, label="Attribute")
    failed = forms.BooleanField(required=False)
    before = forms.DateTimeField(required=False, label="Started before")
    text = _build_text_field("Question or answer")
    session_id = _build_text_field("Session")
    user_id = _build_text_field("User")
    release = _build_text_field("Release")
    environment = _build_text_field("Environment")
    state = forms.ChoiceField(
        required=False, choices=[("", "Any state"), (COMPLETE, "Complete"), (PARTIAL, "Partial")]
    )
    cursor = forms.CharField(required=False)

    def clean_where(self) -> list[str]:
        cleaned = map(_build_text_field("Attribute").clean, self.cleaned_data["where"] or ())
        attributes = [*dict.fromkeys(filter(None, cleaned))]
        if len(attributes) > MAX_ATTRIBUTE_FILTERS:
            raise forms.ValidationError(f"Use at most {MAX_ATTRIBUTE_FILTERS} of these filters.")
        return attributes

    def clean_cursor(self) -> Cursor | None:
        text = self.cleaned_data["cursor"]
        try:
            return Cursor.parse(text) if text else None
        except ValueError:
            raise forms.ValidationError("This is not a position in the list.") from None

    def get_summary_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("text", "session_id", "user_id", "release", "environment")]

    def build_filter(self) -> TraceFilter:
        values = self.cleaned_data
        return TraceFilter(
            span_text=values["q"],
            attributes=tuple(values["where"]),
            failed=values["failed"],
            started_before=values["before"],
            state=values["state"],
            **{field.name: values[field.name] for field in self.get_summary_fields()},
        )


def build_list_context(
    request: HttpRequest, instance_id: int, form: TraceFilterForm
) -> dict[str, Any]:
    criteria = form.build_filter()
    result = TraceSearch(instance_id, criteria).scan_page(PAGE_SIZE, form.cleaned_data["cursor"])
    badges = defaultdict(list)
    for badge in hooks.list_badges(instance_id, [trace.trace_id for trace in result.traces]):
        badges[badge.trace_id].append(badge.html)
    scanned = (get_int_parameter(request, "scanned") or 0) + result.scanned_count
    shown = (get_int_parameter(request, "shown") or 0) + len(result.traces)
    context = {
        "rows": [(trace, badges[trace.trace_id]) for trace in result.traces],
        "shown_count": shown,
        "is_filtered": criteria != TraceFilter(),
        "chips": [
            (text, _build_url(request.GET, where=[x for x in criteria.attributes if x != text]))
            for text in criteria.attributes
        ],
    }
    if result.cursor:
        timed_out = len(result.traces) < PAGE_SIZE
        context["next_page"] = {
            "url": _build_url(
                request.GET, cursor=[result.cursor], scanned=[scanned], shown=[shown]
            ),
            "timed_out": timed_out,
            "autoload": timed_out and shown < PAGE_SIZE and scanned < MAX_AUTOMATIC_SCAN,
            "scanned_count": scanned,
            "scanned_until": to_datetime(result.cursor.start_ns),
        }
    return context


def _build_url(query: QueryDict, **changes: Sequence[object]) -> str:
    changed = query.copy()
    for name in _PROGRESS_PARAMETERS:
        changed.pop(name, None)
    for name, values in changes.items():
        changed.setlist(name, [str(value) for value in values])
    return f"?{changed.urlencode()}"
