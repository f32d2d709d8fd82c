from experiments.runs.models import Run
from tests.experiments.factory import CONTAINS, EXACT
from webhooks.scorers.models import EvalTemplate
from webhooks.scorers.services import store_managed_templates


def test_new_and_upgraded_instances_have_the_same_versions(instance):
    checks = EvalTemplate.objects.filter(instance=instance, type="builtin")
    versions = dict(checks.values_list("name", "version"))
    assert [name for name in versions if versions[name] == 2] == ["contains", "json-match"]

    checks.update(version=1, description="From an earlier release.")
    store_managed_templates(instance)

    assert dict(checks.values_list("name", "version")) == versions


def test_scores_of_an_earlier_version_are_compared_only_after_a_rescore(api, factory):
    dataset, agent = factory.create_dataset(), factory.create_agent()
    baseline = factory.complete_run(dataset, agent, CONTAINS, EXACT)
    stored = Run.objects.get()
    stored.scorers[0]["spec"]["version"] = 1
    stored.save(update_fields=["scorers"])
    run = factory.complete_run(dataset, agent, CONTAINS, EXACT)

    def compare():
        comparison = api.get(f"experiments/{run['id']}/comparison", baseline=baseline["id"])
        return comparison["scorers"]["changed"], [each["name"] for each in comparison["scores"]]

    assert compare() == (["contains"], ["exact-match"])
    rescore_route = f"experiments/{baseline['id']}/rescore"
    factory.finish_job(api.post(rescore_route, {"evaluatorIds": [CONTAINS]}))
    assert compare() == ([], ["contains", "exact-match"])
