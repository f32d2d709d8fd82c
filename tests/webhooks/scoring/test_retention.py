import time
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from django_q.models import Schedule

from evalhub.dispatch import periodic
from evalhub.monitoring.models import Rollup
from evalhub.scores.models import Score
from evalhub.traces.models import Span, Trace
from tests.support.spans import build_span
from webhooks.scoring import retention
from webhooks.scoring.models import Execution


@pytest.fixture
def rule_with_old_history(api, run_dispatcher, scorer):
    """Five old scored spans, an old score written by a program, and one new scored span."""
    rule = api.webhook_rule(scorer.url)
    api.send_spans([build_span() for _ in range(5)])
    api.post("scores", {"traceId": "t", "name": "thumbs", "value": 1})
    run_dispatcher()
    long_ago = timezone.now() - timedelta(days=31)
    Trace.objects.update(last_arrival=long_ago.timestamp())
    Execution.objects.update(created_at=long_ago)
    Score.objects.update(created_at=long_ago)
    Rollup.objects.exclude(hour=Rollup.ALL_TIME).update(hour=F("hour") - 31 * 24)
    api.send_spans([build_span()])
    run_dispatcher()
    return rule


def count_rows():
    return Span.objects.count(), Execution.objects.count(), Score.objects.count()


def test_nothing_is_deleted_by_default(rule_with_old_history):
    retention.delete_expired_history()

    assert count_rows() == (6, 6, 7)


def test_old_history_goes_in_batches_and_totals_stay(
    api, rule_with_old_history, settings, monkeypatch
):
    settings.RETENTION_DAYS = 30
    monkeypatch.setattr(retention, "BATCH_SIZE", 2)
    assert Schedule.objects.filter(name="retention").exists()

    periodic.run_periodic_job("retention")

    assert count_rows() == (1, 1, 1)
    assert Rollup.objects.values("hour").distinct().count() == 2
    assert api.get(f"evaluation-rules/{rule_with_old_history['id']}/counts")["scored"] == 6


def test_pending_work_and_runs_are_kept(rule_with_old_history, settings):
    settings.RETENTION_DAYS = 30
    first, second = Execution.objects.order_by("id")[:2]
    Execution.objects.filter(id=first.id).update(status="pending")
    Execution.objects.filter(id=second.id).update(run_id=1)

    retention.delete_expired_history()

    assert count_rows()[1:] == (3, 3)


def test_a_score_of_old_traffic_is_kept_as_long_as_its_trace(api, run_dispatcher, scorer, settings):
    settings.RETENTION_DAYS = 30
    api.webhook_rule(scorer.url)
    api.send_spans([build_span(start_time_unix_nano=time.time_ns() - 31 * 86400 * 10**9)])
    run_dispatcher()

    retention.delete_expired_history()

    assert count_rows() == (1, 1, 1)
