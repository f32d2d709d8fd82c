"""A support agent on FastAPI, traced by stock OpenTelemetry. It knows nothing of evalhub.

Run as a script with a port. The standard OTEL_* variables say where its spans go.
"""

import json
import sys

import uvicorn
from fastapi import FastAPI
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.instrumentation.fastapi import FastAPIInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

MODEL_CALL = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o",
    "gen_ai.usage.input_tokens": 200,
    "gen_ai.usage.output_tokens": 50,
}

app = FastAPI()
tracer = trace.get_tracer("support")


def use_tool(name, order):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.arguments": json.dumps({"order": order}),
    }
    with tracer.start_as_current_span(f"execute_tool {name}", attributes=attributes) as span:
        if order < 0:
            span.set_status(trace.StatusCode.ERROR, "no such order")


@app.post("/run")
def run(task: dict):
    agent = {"gen_ai.operation.name": "invoke_agent"}
    with tracer.start_as_current_span("invoke_agent support", attributes=agent):
        for tool in task["tools"]:
            use_tool(tool, task["order"])
        with tracer.start_as_current_span("chat gpt-4o", attributes=MODEL_CALL):
            return {"answer": f"Order {task['order']} is settled."}


if __name__ == "__main__":
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    FastAPIInstrumentor.instrument_app(app)
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
