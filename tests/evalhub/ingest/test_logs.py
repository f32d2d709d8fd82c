import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue, KeyValueList
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord

from evalhub.accounts.instances import create_instance
from evalhub.ingest import logs
from evalhub.ingest.models import PendingEvents
from evalhub.ingest.service import LOGS, TRACES
from evalhub.traces import span_events
from evalhub.traces.arrival import get_last_arrivals
from evalhub.traces.spans import load_trace_spans
from evalhub.traces.storage import store_spans
from tests.support.spans import build_otlp_body, build_span

PROTOBUF = {"Content-Type": "application/x-protobuf"}
QUESTION, ANSWER = "gen_ai.user.message", "gen_ai.choice"


def encode_value(value):
    if isinstance(value, dict):
        return AnyValue(kvlist_value=KeyValueList(values=encode_pairs(value)))
    return AnyValue(string_value=value)


def encode_pairs(values):
    return [KeyValue(key=key, value=encode_value(value)) for key, value in values.items()]


def build_record(target, name, body=None, time_ns=1, attributes=None):
    return LogRecord(
        trace_id=target.trace_id,
        span_id=target.span_id,
        event_name=name,
        observed_time_unix_nano=time_ns,
        body=encode_value(body),
        attributes=encode_pairs(attributes or {}),
    )


def build_conversation(target):
    return [
        build_record(target, QUESTION, {"content": "Where is it?"}, 1),
        build_record(target, ANSWER, {"message": {"content": "In Lyon."}}, 2),
    ]


def encode_request(records):
    request = ExportLogsServiceRequest(resource_logs=[{"scope_logs": [{"log_records": records}]}])
    return request.SerializeToString()


@pytest.fixture(params=["protobuf", "json"])
def post_logs(request, post_export):
    def post_records(*records):
        if request.param == "protobuf":
            response = post_export(encode_request(records), PROTOBUF, "/v1/logs")
            assert response.status_code == 200
            return MessageToDict(LOGS.response_type.FromString(response.content))
        encoded = [
            MessageToDict(each) | {"traceId": each.trace_id.hex(), "spanId": each.span_id.hex()}
            for each in records
        ]
        body = {"resourceLogs": [{"scopeLogs": [{"logRecords": encoded}]}]}
        return post_export(body, path="/v1/logs").json()

    return post_records


@pytest.fixture
def call(post_export):
    """A stored model call without content."""
    stored = build_span(None, None)
    post_export(build_otlp_body([stored]), PROTOBUF)
    return stored


@pytest.fixture
def load_events(instance):
    def load_span_events(target):
        (stored,) = load_trace_spans(instance.pk, target.trace_id.hex())
        return list(stored.events)

    return load_span_events


@pytest.mark.parametrize("order", ["span logs", "logs span", "logs logs span logs span"])
def test_records_join_their_span_once_in_any_order(post_export, post_logs, api, order):
    target = build_span(None, None)
    for step in order.split():
        if step == "span":
            post_export(build_otlp_body([target]), PROTOBUF)
        else:
            assert post_logs(*build_conversation(target)) == {}
    trace = api.get(f"traces/{target.trace_id.hex()}")
    assert [event["name"] for event in trace["spans"][0]["events"]] == [QUESTION, ANSWER]
    assert (trace["summary"]["input"], trace["summary"]["output"]) == ("Where is it?", "In Lyon.")
    assert not PendingEvents.objects.exists()


def test_only_gen_ai_content_is_kept(call, post_logs, load_events):
    response = post_logs(
        build_record(call, "", "password reset for a customer"),
        build_record(call, "gen_ai.evaluation.result", {"score": "1"}),
        LogRecord(body=encode_value("a line outside any span")),
        build_record(call, QUESTION, {"content": "a"}, attributes={"gen_ai.system": "openai"}),
        build_record(call, "", "b", attributes={"event.name": ANSWER}),
        build_record(call, "", attributes={"gen_ai.input.messages": "c"}),
    )
    assert response == {}
    assert [(event["name"], event["attributes"]) for event in load_events(call)] == [
        (QUESTION, {"gen_ai.system": "openai", "content": "a"}),
        (ANSWER, {"event.name": ANSWER, "body": "b"}),
        ("gen_ai.client.inference.operation.details", {"gen_ai.input.messages": "c"}),
    ]
    assert not PendingEvents.objects.exists()


def test_content_without_a_span_id_is_rejected_alone(call, post_logs, load_events):
    question, answer = build_conversation(call)
    question.span_id = b""
    assert post_logs(question, answer)["partialSuccess"] == {
        "rejectedLogRecords": "1",
        "errorMessage": "resourceLogs[0].scopeLogs[0].logRecords[0]: "
        "spanId must be 8 bytes long and not all zeros",
    }
    assert [event["name"] for event in load_events(call)] == [ANSWER]


def test_order_and_repeated_messages_survive_resends(call, post_logs, load_events):
    history = [build_record(call, QUESTION, {"content": text}) for text in ("yes", "no", "yes")]
    answer = build_record(call, ANSWER, {"content": "done"}, time_ns=2)
    for records in ([answer], history, [*history, answer]):
        post_logs(*records)
    contents = [event["attributes"]["content"] for event in load_events(call)]
    assert contents == ["yes", "no", "yes", "done"]


def test_new_content_is_searchable_and_counts_as_activity(
    call, post_logs, instance, api, monkeypatch
):
    trace_id, notified = call.trace_id.hex(), []
    monkeypatch.setattr(span_events, "_listeners", [lambda _, spans: notified.extend(spans)])
    assert api.get(f"traces/{trace_id}")["summary"]["output"] is None
    first_arrival = get_last_arrivals(instance.pk, [trace_id])[trace_id]

    post_logs(*build_conversation(call))
    last_arrival = get_last_arrivals(instance.pk, [trace_id])[trace_id]
    assert last_arrival > first_arrival
    assert api.get(f"traces/{trace_id}")["summary"]["output"] == "In Lyon."
    assert [each["traceId"] for each in api.get("traces", q="lyon")["data"]] == [trace_id]

    post_logs(*build_conversation(call))
    assert get_last_arrivals(instance.pk, [trace_id])[trace_id] == last_arrival
    assert [(each.span_id, len(each.events)) for each in notified] == [(call.span_id.hex(), 2)]


def test_records_never_join_another_instances_span(post_export, load_events):
    target = build_span(None, None)
    records = LOGS.read_protobuf(encode_request(build_conversation(target))).items
    other_instance = create_instance("other")
    LOGS.store(other_instance.pk, records)
    post_export(build_otlp_body([target]), PROTOBUF)
    LOGS.store(other_instance.pk, records)
    assert (load_events(target), PendingEvents.objects.count()) == ([], 2)


def test_records_beyond_the_span_size_limit_count_as_dropped(call, post_logs, api, monkeypatch):
    monkeypatch.setattr(span_events, "MAX_SPAN_SIZE", 100)
    post_logs(*build_conversation(call))
    trace = api.get(f"traces/{call.trace_id.hex()}")
    assert (trace["spans"][0]["events"], trace["spans"][0]["droppedEventsCount"]) == ([], 2)
    assert trace["summary"]["state"] == "partial"


def test_expired_records_are_joined_or_deleted(post_logs, instance, load_events):
    orphan, unjoined, recent = (build_span(None, None) for _ in range(3))
    post_logs(*build_conversation(orphan), *build_conversation(unjoined))
    PendingEvents.objects.update(received_at=0)
    post_logs(*build_conversation(recent))
    store_spans(instance.pk, TRACES.read_protobuf(build_otlp_body([unjoined])).items)
    logs.delete_orphaned_events()
    assert [row.span_id for row in PendingEvents.objects.all()] == [recent.span_id.hex()]
    assert len(load_events(unjoined)) == 2


@pytest.mark.django_db(transaction=True)
def test_a_span_and_its_records_arriving_at_once_are_joined(instance, load_events):
    targets = [build_span(None, None) for _ in range(20)]
    barrier = threading.Barrier(3, timeout=30)

    def store_each(signal, bodies):
        try:
            for body in bodies:
                items = signal.read_protobuf(body).items
                barrier.wait()
                signal.store(instance.pk, items)
        finally:
            connection.close()

    log_bodies = [encode_request(build_conversation(each)) for each in targets]
    span_bodies = [build_otlp_body([each]) for each in targets]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(store_each, [TRACES, LOGS, LOGS], [span_bodies, log_bodies, log_bodies]))
    assert [len(load_events(each)) for each in targets] == [2] * len(targets)
    assert not PendingEvents.objects.exists()
