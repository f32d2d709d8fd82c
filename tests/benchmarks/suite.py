"""The benchmarks. Each yields lines of (label, result), on a fresh server for every measurement."""

import shutil
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import anyio
import trustme

from tests.benchmarks import experiments, footprint, live, pages, peers, terraform_plan
from tests.benchmarks.endpoint import serve_fast_endpoint
from tests.support.server import Server
from tests.support.spans import build_span

ROUNDS = 3
SLOW_ENDPOINTS = ((64, 100, 6400), (512, 1000, 10_240))  # at once, milliseconds, calls


@dataclass
class Bench:
    origin: str
    promptfoo: str | None
    phoenix: str | None
    rows: int
    database_url: str = ""

    @contextmanager
    def start_server(self, **variables):
        with (
            tempfile.TemporaryDirectory() as directory,
            Server(directory, database_url=self.database_url, **variables) as server,
        ):
            yield server

    def measure_once(self, measure, *args, **options):
        with self.start_server() as server:
            return measure(server.api, *args, **options)

    def measure_median(self, measure, *args):
        return statistics.median(self.measure_once(measure, *args) for _ in range(ROUNDS))

    @property
    def scorer(self):
        return f"{self.origin}/0/1"

    @property
    def agent(self):
        return f"{self.origin}/0/{experiments.ANSWER}"

    @cached_property
    def promptfoo_rate(self):
        return peers.measure_promptfoo(self.promptfoo, self.agent)

    @cached_property
    def phoenix_rate(self):
        return peers.measure_phoenix_ingest(self.phoenix)


def format_target(target, met):
    return f" (target {target}: {'met' if met else 'MISSED'})"


def time_action(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def bench_experiment(bench):
    rate = bench.measure_median(experiments.measure_experiment, bench.agent, 20_000)
    yield "instant agent", f"{rate:,.0f} items/s"
    if bench.promptfoo:
        times = rate / bench.promptfoo_rate
        yield (
            "promptfoo",
            f"{bench.promptfoo_rate:,.0f} items/s, {times:.1f}x"
            + format_target("25x", times >= 25),
        )


def bench_scoring(bench):
    pairs = [
        (
            live.measure_bare_loop(bench.scorer, 20_480),
            bench.measure_once(live.measure_live_scoring, bench.scorer, 20_480),
        )
        for _ in range(ROUNDS)
    ]
    bare, rate = map(statistics.median, zip(*pairs, strict=True))
    yield "bare urllib3 loop", f"{bare:,.0f} calls/s"
    yield (
        "OTLP in to score stored",
        f"{rate:,.0f}/s, {rate / bare:.0%}" + format_target("50%", rate >= bare / 2),
    )


def bench_slow(bench):
    for concurrency, delay, calls in SLOW_ENDPOINTS:
        url = f"{bench.origin}/{delay}/1"
        for flow, measure in (
            ("live", live.measure_live_scoring),
            ("experiment", experiments.measure_experiment),
        ):
            share = bench.measure_once(measure, url, calls, concurrency) / (
                concurrency * 1000 / delay
            )
            yield (
                f"{flow}, {concurrency} x {delay} ms",
                f"{share:.1%} of the limit" + format_target("90%", share >= 0.9),
            )


def bench_ingest(bench):
    rate = bench.measure_median(live.measure_ingest, 51_200)
    yield "batches of 512", f"{rate:,.0f} spans/s"
    if bench.phoenix:
        times = rate / bench.phoenix_rate
        yield (
            "Phoenix",
            f"{bench.phoenix_rate:,.0f} spans/s, {times:.0f}x",
        )


def bench_latency(bench):
    def measure_beside_dead_webhook(api):
        dead = [{"name": "span_name", "type": "eq", "value": "doomed"}]
        api.webhook_rule(
            f"{bench.origin}/3600000/1", name="dead", filters=dead, webhook={"maxConcurrency": 100}
        )
        for _ in range(20):
            api.send_spans([build_span(name="doomed") for _ in range(1000)])
        return live.measure_score_latency(api, bench.scorer, 100)

    for label, ms in (
        ("idle", bench.measure_once(live.measure_score_latency, bench.scorer, 0, samples=40)),
        ("at 100 spans/s", bench.measure_once(live.measure_score_latency, bench.scorer, 100)),
        (
            "beside a dead webhook with 20,000 queued",
            bench.measure_once(measure_beside_dead_webhook),
        ),
    ):
        yield f"span to score, {label}", f"p95 {ms:.0f} ms" + format_target("250", ms <= 250)


def bench_idle(bench):
    with bench.start_server() as server:
        seconds = footprint.time_restart(server)
        live.measure_live_scoring(server.api, bench.scorer, 512)
        pages.log_in(server)
        time.sleep(2)
        cpu, memory = (
            footprint.measure_idle_cpu_percent(server),
            footprint.measure_memory_mb(footprint.list_processes(server)),
        )
    yield "restart to healthy", f"{seconds:.1f} s" + format_target("5", seconds <= 5)
    yield "idle memory, all processes", f"{memory:.0f} MB" + format_target("350", memory <= 350)
    yield "idle CPU", f"{cpu:.1f}% of a core" + format_target("3", cpu <= 3)


def bench_clients(bench):
    with bench.start_server() as server:
        if shutil.which("terraform"):
            seconds = terraform_plan.time_plan(server)
            yield (
                "terraform plan, 100 webhooks",
                f"{seconds:.2f} s" + format_target("3", seconds <= 3),
            )
        else:
            yield "terraform plan", "skipped: terraform is not on the PATH"
        login = {"OODLE_DEPLOYMENT": server.url, "OODLE_API_KEY": server.api.key}
        for args in (["genai", "--help"], ["genai", "webhooks", "list"]):
            seconds = statistics.median(
                time_action(lambda a=args: server.run(*a, **login)) for _ in range(9)
            )
            yield (
                f"evalhub {' '.join(args)}",
                f"{seconds:.2f} s" + format_target("0.3", seconds <= 0.3),
            )
        start, call = anyio.run(_time_mcp, server.env | login)
        yield "MCP over stdio", f"starts in {start:.2f} s, lists webhooks in {call * 1000:.0f} ms"


async def _time_mcp(variables):
    from mcp import Client, StdioServerParameters

    started = time.perf_counter()
    launch = StdioServerParameters(
        command=sys.executable, args=["-m", "evalhub", "mcp"], env=variables
    )
    async with Client(launch) as client:
        times = [time.perf_counter() - started]
        for _ in range(9):
            started = time.perf_counter()
            assert not (
                await client.call_tool("manage_genai_webhooks", {"action": "list"})
            ).is_error
            times.append(time.perf_counter() - started)
    return times[0], statistics.median(times[1:])


def bench_large(bench):
    with bench.start_server() as server:
        routes = pages.fill_database(server, bench.origin, bench.rows)
        searches = ("q=nothing-has-this", "where=user.id%3Duser-5", "where=user.id%3Dnobody")
        admin = pages.time_admin(server, *(f"/admin/traces/span/?{query}" for query in searches))
        yield from _list_slowest("API calls", pages.time_routes(server.api, routes))
        yield from _list_slowest("admin pages", admin)
        rate = live.measure_ingest(server.api, 20_480)
        yield f"ingest on top of {bench.rows:,} spans", f"{rate:,.0f} spans/s"


def _list_slowest(label, times):
    yield f"{len(times)} {label}", f"median p95 {statistics.median(times.values()):.0f} ms"
    ranked = sorted(times, key=times.get, reverse=True)
    for page in ranked[: max(3, sum(ms > 200 for ms in times.values()))]:
        yield f"  {page}", f"p95 {times[page]:.0f} ms" + format_target("200", times[page] <= 200)


def bench_growth(bench):
    for spans in (10_240, 102_400):
        with (
            bench.start_server() as server,
            footprint.track_peak_memory(footprint.list_processes(server)[1:]) as peak,
        ):
            rate = live.measure_live_scoring(server.api, bench.scorer, spans)
        yield f"{spans:,} spans", f"{rate:,.0f} scores/s, worker peak {peak[0]:.0f} MB"
    for rules in (20, 200):
        with (
            bench.start_server() as server,
            footprint.track_peak_memory(footprint.list_processes(server)[1:]) as peak,
        ):
            for number in range(rules):
                server.api.webhook_rule(bench.scorer, name=f"rule {number}")
            rate = live.measure_scoring_rate(server.api, live.build_batches(256), 256 * rules)
        yield (
            f"{rules} rules and webhooks, all matching",
            f"{rate:,.0f} scores/s, worker peak {peak[0]:.0f} MB",
        )
    for items in (10_000, 100_000):
        with bench.start_server() as server:
            yield from _measure_dataset(bench, server, items)
            if items == 100_000:
                yield from _list_slowest("admin pages", pages.time_admin(server))


def _measure_dataset(bench, server, items):
    api, content = server.api, experiments.build_dataset_file(items)
    dataset = api.post("datasets", {"name": "d"})
    seconds = time_action(lambda: api.upload("datasets/d/imports", "items.jsonl", content))
    yield f"{items:,} items: import", f"{seconds:.2f} s"
    with footprint.track_peak_memory(footprint.list_processes(server)[1:]) as peak:
        job, rate = experiments.run_experiment(api, dataset, bench.agent)
    yield "  run", f"{rate:,.0f} items/s, worker peak {peak[0]:.0f} MB"
    old, new = (
        job["datasetRunId"],
        experiments.run_experiment(api, dataset, bench.scorer)[0]["datasetRunId"],
    )
    for label, route in (
        ("export the dataset", "datasets/d/export?format=csv"),
        ("export the run", f"experiments/{new}/export?format=csv"),
        ("compare two runs", f"experiments/{new}/comparison?baseline={old}"),
        ("first page of rows", f"experiments/{new}/rows"),
    ):
        yield (
            f"  {label}",
            f"{time_action(lambda r=route: api.request('GET', r).raise_for_status()):.2f} s",
        )


def bench_extremes(bench):
    with (
        bench.start_server() as server,
        footprint.track_peak_memory(footprint.list_processes(server)[1:]) as peak,
    ):
        server.api.webhook_rule(bench.scorer, webhook={"maxConcurrency": 16})
        rate = live.measure_scoring_rate(
            server.api, live.build_batches(2048, 50_000, batch=128), 2048
        )
    yield "100 KB spans", f"{rate:,.0f} scores/s, worker peak {peak[0]:.0f} MB"

    with bench.start_server() as server:
        for number in range(1000):
            only = [{"name": "span_name", "type": "eq", "value": f"step {number}"}]
            server.api.webhook_rule(bench.scorer, name=f"rule {number}", filters=only)
        spans = [build_span(name=f"step {number % 1000}") for number in range(10_240)]
        bodies = [
            live.build_otlp_body(spans[start : start + 512]) for start in range(0, len(spans), 512)
        ]
        rate = live.measure_scoring_rate(server.api, bodies, len(spans))
        yield "1,000 webhooks, each with a rule", f"{rate:,.0f} scores/s"
        routes = ["webhooks", "eval-templates", "evaluation-rules", "metrics"]
        yield from _list_slowest("API calls", pages.time_routes(server.api, routes))
        yield from _list_slowest("admin pages", pages.time_admin(server))

    authority = trustme.CA()
    with (
        authority.cert_pem.tempfile() as trusted,
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.tempfile() as certificate,
        serve_fast_endpoint(certificate) as origin,
        bench.start_server(SSL_CERT_FILE=trusted) as server,
    ):
        bare = live.measure_bare_loop(f"{origin}/0/1", 20_480, trusted)
        rate = live.measure_live_scoring(server.api, f"{origin}/0/1", 20_480)
    yield "a TLS endpoint", f"{rate:,.0f} scores/s, {rate / bare:.0%} of a bare loop over TLS"


def bench_scorers(bench):
    def measure_template(api, template, spans, **rule):
        created = api.post("eval-templates", {"name": "t", **template})
        if template["type"] == "code":  # the sandbox is built on first use
            assert api.post(f"eval-templates/{created['id']}/test-run", {})["ok"]
        api.post("evaluation-rules", {"name": "r", "evaluatorId": created["id"], **rule})
        return live.measure_scoring_rate(api, live.build_batches(spans), spans)

    def measure_judge(api):
        fields = {"provider": "local", "baseUrl": f"{bench.origin}/0", "defaultModel": "m"}
        connection = api.post("llm-connections", {"name": "c", "maxConcurrency": 16, **fields})
        judge = {"type": "llm", "prompt": "Does {{output}} answer {{input}}?"}
        return measure_template(api, judge, 10_240, llmConnectionId=connection["id"])

    score = "Score(name='n', value=len(ctx.observation.output))"
    source = f"def evaluate(ctx):\n    return EvaluationResult(scores=[{score}])"
    yield "LLM judge, instant model", f"{bench.measure_once(measure_judge):,.0f} scores/s"
    rate = bench.measure_once(measure_template, {"type": "code", "sourceCode": source}, 3072)
    yield "code evaluator", f"{rate:,.0f} scores/s"


BENCHMARKS = {
    each.__name__.removeprefix("bench_"): each
    for each in (
        bench_experiment,
        bench_scoring,
        bench_slow,
        bench_ingest,
        bench_latency,
        bench_idle,
        bench_clients,
        bench_large,
        bench_growth,
        bench_extremes,
        bench_scorers,
    )
}
