"""The Compare page."""

from collections.abc import Sequence
from itertools import chain

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from evalhub.admin.pages import admin_page, catch_errors_as_messages, render_page
from experiments.comparison.admin.context import build_compare_context
from experiments.comparison.report import compare_runs
from experiments.runs.admin.pages import RunAdmin
from experiments.runs.models import Run
from experiments.runs.summary import load_overview

MAX_BASELINE_CHOICES = 100


def _find_latest_baseline(runs: Sequence[Run]) -> Run | None:
    """The run that `--baseline latest` chooses among `runs`, or else the first of them."""
    candidates = (run for run in runs if load_overview(run).is_baseline_candidate)
    return next(chain(candidates, runs), None)


class ComparisonAdmin(RunAdmin):
    @admin_page("compare/")
    def compare_selected(self, request: HttpRequest) -> HttpResponse:
        run_ids = request.GET.getlist("run")
        runs = list(self.get_queryset(request).filter(uid__in=run_ids).order_by("pk"))
        if len(runs) != 2 or runs[0].dataset_id != runs[1].dataset_id:
            messages.error(request, "Choose two runs of the same dataset to compare.")
            return HttpResponseRedirect(self.get_admin_url("changelist"))
        return HttpResponseRedirect(
            f"{self.get_admin_url('compare', runs[1].pk)}?baseline={runs[0].uid}"
        )

    @admin_page("<int:pk>/compare/")
    def compare(self, request: HttpRequest, pk: int) -> HttpResponse:
        run = self.get_row_or_404(request, pk)
        others = (
            self.get_queryset(request).filter(dataset=run.dataset_id).exclude(pk=pk).order_by("-pk")
        )
        if uid := request.GET.get("baseline", ""):
            baseline: Run | None = get_object_or_404(self.get_queryset(request), uid=uid)
        else:
            earlier = list(others.filter(pk__lt=pk)[:MAX_BASELINE_CHOICES])
            baseline = _find_latest_baseline(earlier) or others.last()
        context = {
            "title": "Compare",
            "crumbs": self.get_breadcrumbs(run),
            "run": run,
            "baseline": baseline,
        }
        if baseline:
            context["others"] = others[:MAX_BASELINE_CHOICES]
            with catch_errors_as_messages(request):
                context |= build_compare_context(request, compare_runs(run, baseline))
        return render_page(request, "experiments/comparison/compare.html", context)
