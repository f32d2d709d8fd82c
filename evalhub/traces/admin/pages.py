from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from evalhub.accounts.roles import Ability
from evalhub.admin import navigation
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.pages import admin_page, render_fragment, render_page
from evalhub.admin.scope import get_scope
from evalhub.traces.admin.details import build_span_context, build_summary_context
from evalhub.traces.admin.listing import TraceFilterForm, build_list_context
from evalhub.traces.admin.waterfall import build_waterfall
from evalhub.traces.ids import is_trace_id
from evalhub.traces.models import Span
from evalhub.traces.selectors import get_span_count
from evalhub.traces.spans import SpanOutline, find_span, load_outlines_by_trace
from evalhub.traces.summary import TraceData
from evalhub.traces.summary_storage import load_upgraded_trace

navigation.add_link(
    navigation.Link("Observe", "Traces", "account_tree", "admin:traces_span_changelist", order=10)
)


@admin.register(Span)
class TraceAdmin(InstanceAdmin):
    write_ability = None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        scope = get_scope(request)
        scope.require_ability(Ability.READ)
        filters = TraceFilterForm(request.GET)
        context = {"title": "Traces", "filters": filters}
        if not filters.is_valid():
            return render_page(request, "traces/list.html", context, status=400)
        text = filters.cleaned_data["q"]
        if is_trace_id(text) and get_span_count(scope.instance.pk, text):
            return HttpResponseRedirect(self.get_admin_url("trace", text.lower()))
        context.update(build_list_context(request, scope.instance.pk, filters))
        if "HX-Request" in request.headers:
            return render_fragment(request, "traces/rows.html", context)
        return render_page(request, "traces/list.html", context)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        span = self._get_object_or_404(request, object_id)
        return HttpResponseRedirect(
            f"{self.get_admin_url('trace', span.trace_id)}?span={span.span_id}"
        )

    @admin_page("trace/<str:trace_id>/")
    def trace(self, request: HttpRequest, trace_id: str) -> HttpResponse:
        instance_id, trace_id = get_scope(request).instance.pk, trace_id.lower()
        trace = load_upgraded_trace(instance_id, trace_id)
        spans = load_outlines_by_trace(instance_id, [trace_id]).get(trace_id)
        if not (trace and spans):
            context: dict[str, Any] = {"title": "Trace", "trace_id": trace_id}
            return render_page(request, "traces/missing.html", context, status=404)
        selected = _select_span(spans, request.GET.get("span", "").lower(), trace)
        context = {
            "title": trace.name or "Unnamed span",
            "page": build_waterfall(request, spans, selected),
            **build_summary_context(trace),
            **_load_span_context(request, trace_id, selected.span_id),
        }
        return render_page(request, "traces/trace.html", context)

    @admin_page("trace/<str:trace_id>/<str:span_id>/")
    def span(self, request: HttpRequest, trace_id: str, span_id: str) -> HttpResponse:
        context = _load_span_context(request, trace_id, span_id)
        return render_fragment(request, "traces/span.html", context)


def _select_span(spans: Sequence[SpanOutline], span_id: str, trace: TraceData) -> SpanOutline:
    """The requested span, else the one with the answer: the root often has no content."""
    return min(spans, key=lambda s: (s.span_id != span_id, s.span_id != trace.content.span_id))


def _load_span_context(request: HttpRequest, trace_id: str, span_id: str) -> dict[str, Any]:
    span = find_span(get_scope(request).instance.pk, trace_id, span_id)
    if span is None:
        raise Http404
    return build_span_context(request, span)
