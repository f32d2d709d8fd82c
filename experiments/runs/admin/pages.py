"""The pages of runs: the list, Run experiment, a run and a row."""

from copy import replace
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase

from evalhub.accounts.roles import Ability
from evalhub.admin import home, navigation, paging
from evalhub.admin.base import InstanceAdmin
from evalhub.admin.pages import admin_page, catch_errors_as_messages, render_page
from evalhub.admin.scope import get_scope
from experiments.datasets.downloads import FORMATS
from experiments.datasets.models import Dataset
from experiments.runs import services
from experiments.runs.admin import run_display, run_page
from experiments.runs.admin.forms import RunForm, ScorersForm
from experiments.runs.config import RunConfig, ScorerConfig
from experiments.runs.deletion import delete_run
from experiments.runs.exporting import export_run
from experiments.runs.models import Run
from experiments.runs.summary import load_overview, load_overviews
from webhooks.scoring.models import ACTIVE

RUNS_PER_PAGE = 25
RECENT_RUN_COUNT = 5


def _get_runs(request: HttpRequest) -> QuerySet[Run]:
    runs = Run.objects.filter(instance=get_scope(request).instance, dataset__deleted_at=None)
    return runs.select_related("dataset")


def _find_requested_dataset(request: HttpRequest) -> Dataset | None:
    """The one that `?dataset=` names, by its number in the admin or its id in the API."""
    datasets = Dataset.objects.filter(instance=get_scope(request).instance)
    if pk := paging.get_int_parameter(request, "dataset"):
        return datasets.filter(pk=pk).first()
    return datasets.filter(uid=request.GET.get("dataset", "")).first()


class RunAdmin(InstanceAdmin):
    write_ability = Ability.EDIT
    icon = "science"
    intro = "A run sends each item of a dataset to your agent, and scores what comes back."
    delete_note = "Its rows and scores go with it. Its traces stay."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return _get_runs(request)

    def delete_model(self, request: HttpRequest, obj: Run) -> None:
        delete_run(obj, actor=get_scope(request).actor)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        scope = get_scope(request)
        scope.require_ability(Ability.READ)
        runs, dataset = _get_runs(request), _find_requested_dataset(request)
        if dataset:
            runs = runs.filter(dataset=dataset)
        if search := request.GET.get("q", ""):
            runs = runs.filter(name__icontains=search)
        page = paging.paginate_newest_first(request, runs, RUNS_PER_PAGE)
        overviews = load_overviews(page.rows)
        context = {
            "title": "Runs",
            "intro": self.intro,
            "entries": list(map(run_display.build_list_entry, overviews)),
            "page": page,
            "any_active": any(overview.is_active for overview in overviews),
            "dataset": dataset,
            "datasets": Dataset.objects.filter(instance=scope.instance)
            .order_by("name")
            .only("name"),
            "search": search,
        }
        return render_page(request, "experiments/runs/list.html", context)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        scope = get_scope(request)
        scope.require_ability(Ability.EDIT)
        data = request.POST if request.method == "POST" else None
        form = RunForm(scope.instance, data, initial_config=self._find_config_to_repeat(request))
        if data is None:
            self._apply_query_parameters(request, form)
        elif form.is_valid():
            with form.catch_errors():
                job = services.launch_run(scope.instance, form.build_config(), actor=scope.actor)
                return HttpResponseRedirect(self.get_admin_url("change", job.run_id))
        context = {"title": "Run experiment", "form": form, "intro": self.intro}
        return render_page(request, "experiments/runs/add.html", context)

    def _find_config_to_repeat(self, request: HttpRequest) -> RunConfig | None:
        run = _get_runs(request).filter(pk=paging.get_int_parameter(request, "like") or 0).first()
        if run and (job := run.jobs.filter(action="run").first()):
            config = RunConfig.from_json(job.config)
            for rescore in run.jobs.filter(action="rescore").order_by("pk"):
                config = config.add_scorers(ScorerConfig.from_json(rescore.config))
            return replace(config, run_name="", description="", metadata=None)
        return None

    def _apply_query_parameters(self, request: HttpRequest, form: RunForm) -> None:
        """The webhook editor comes back to the form as it was left, with the new webhook."""
        form.initial.update({key: request.GET[key] for key in form.fields if key in request.GET})
        if "scorers" in request.GET:
            form.initial["scorers"] = request.GET.getlist("scorers")
        if dataset := _find_requested_dataset(request):
            form.initial["dataset"] = dataset.uid

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        run = self._get_object_or_404(request, object_id)
        context = run_page.build_run_context(request, load_overview(run))
        context |= {"title": str(run), "crumbs": self.get_breadcrumbs(run)[:-1], "run": run}
        return render_page(request, "experiments/runs/run.html", context)

    @admin_page("<int:pk>/rows/<int:row_id>/")
    def row(self, request: HttpRequest, pk: int, row_id: int) -> HttpResponse:
        run = self.get_row_or_404(request, pk)
        context = run_page.build_row_context(load_overview(run), row_id)
        context |= {"title": str(context["item"]), "crumbs": self.get_breadcrumbs(run), "run": run}
        return render_page(request, "experiments/runs/row.html", context)

    @admin_page("<int:pk>/cancel/", Ability.EDIT, methods=["POST"])
    def cancel(self, request: HttpRequest, pk: int) -> HttpResponse:
        with catch_errors_as_messages(request):
            for job in self.get_row_or_404(request, pk).jobs.filter(status__in=ACTIVE):
                services.cancel_job(job)
        return HttpResponseRedirect(self.get_admin_url("change", pk))

    @admin_page("<int:pk>/retry/", Ability.EDIT, methods=["POST"])
    def retry(self, request: HttpRequest, pk: int) -> HttpResponse:
        with catch_errors_as_messages(request):
            services.retry_run(self.get_row_or_404(request, pk), actor=get_scope(request).actor)
        return HttpResponseRedirect(self.get_admin_url("change", pk))

    @admin_page("<int:pk>/rescore/", Ability.EDIT, methods=["GET", "POST"])
    def rescore(self, request: HttpRequest, pk: int) -> HttpResponse:
        run, scope = self.get_row_or_404(request, pk), get_scope(request)
        form = ScorersForm(scope.instance, request.POST if request.method == "POST" else None)
        if form.is_valid():
            with form.catch_errors():
                services.rescore_run(run, form.build_config(), actor=scope.actor)
                return HttpResponseRedirect(self.get_admin_url("change", pk))
        context = {
            "title": "Add scorers",
            "crumbs": self.get_breadcrumbs(run),
            "form": form,
            "run": run,
        }
        return render_page(request, "experiments/runs/rescore.html", context)

    @admin_page("<int:pk>/export/<str:file_format>/")
    def export(self, request: HttpRequest, pk: int, file_format: str) -> HttpResponseBase:
        if file_format not in FORMATS:
            raise Http404
        return export_run(self.get_row_or_404(request, pk), file_format)

    def get_breadcrumbs(self, run: Run) -> list[tuple[str, str]]:
        list_url = self.get_admin_url("changelist")
        return [
            ("Runs", list_url),
            (run.dataset.name, f"{list_url}?dataset={run.dataset_id}"),
            (str(run), self.get_admin_url("change", run.pk)),
        ]


def _build_recent_runs_context(request: HttpRequest) -> dict[str, Any] | None:
    overviews = load_overviews(list(_get_runs(request).order_by("-pk")[:RECENT_RUN_COUNT]))
    return {"entries": list(map(run_display.build_list_entry, overviews))} if overviews else None


navigation.add_link(
    navigation.Link("Experiment", "Runs", RunAdmin.icon, "admin:experiments_run_changelist", 20)
)
home.add_panel(
    home.Panel("experiments/runs/recent.html", _build_recent_runs_context, order=60, wide=True)
)
home.add_step(
    home.Step(
        home.GOALS[1],
        30,
        "Run an experiment",
        "Pick the dataset, your agent and some scorers. Run it again after a change, and compare.",
        "admin:experiments_run_add",
        lambda instance_id: Run.objects.filter(instance=instance_id).exists(),
        Ability.EDIT,
    )
)
