from prometheus_client.parser import text_string_to_metric_families

from evalhub.monitoring import metrics
from tests.support.endpoint import Response
from tests.support.spans import build_span


def get_samples(api):
    families = text_string_to_metric_families(api.request("GET", "metrics").content.decode())
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_metrics_count_scores_failures_and_backlog(api, run_dispatcher, scorer):
    scorer.respond = lambda request: Response(400) if request.json["input"] == "bad" else 0.25
    api.webhook_rule(scorer.url, name='say "hi"\n')
    api.send_spans([build_span(), build_span(), build_span("bad")])
    api.post("scores", {"traceId": "t1", "name": "thumbs", "value": 3})
    assert get_samples(api)["evalhub_backlog",] == 3
    assert get_samples(api)["evalhub_backlog_oldest_seconds",] > 0

    run_dispatcher()

    found = get_samples(api)
    assert found["evalhub_score_sum", "live", 'say "hi"\n'] == 0.5
    assert found["evalhub_score_count", "live", 'say "hi"\n'] == 2
    assert found["evalhub_score_sum", "api", "thumbs"] == 3
    assert found["evalhub_failures_total", "http_status", "live"] == 1
    assert (found["evalhub_backlog",], found["evalhub_workers",]) == (0, 1)


def test_score_names_cannot_grow_the_labels_without_bound(api, monkeypatch):
    monkeypatch.setattr(metrics, "MAX_SCORE_NAMES", 2)
    for name in "abcda":
        api.post("scores", {"traceId": "t1", "name": name, "value": 1})

    counts = {key[1:]: n for key, n in get_samples(api).items() if key[0] == "evalhub_score_count"}
    assert counts == {("a", "api"): 2, ("api", "b"): 1, ("(other)", "api"): 2}
