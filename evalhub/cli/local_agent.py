"""`--agent-url`: this process calls the agent, and the server stores and scores the rows."""

import signal
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Protocol
lazy from importlib.metadata import entry_points

from typer import BadParameter, Option

from evalhub.cli.gate.flags import Gate, JobRequest
from evalhub.cli.inputs import parse_headers
from evalhub.cli.output import print_message
from evalhub.cli.session import create_client
from evalhub.client import Client, Json
from evalhub.client.catalog import omit_none

DEFAULT_CONCURRENCY = 10


class AgentRunner(Protocol):
    """Implemented by the layer that owns the agent protocols, which the CLI cannot import."""

    def __init__(
        self, client: Client, settings: Json, headers: dict[str, str], concurrency: int
    ) -> None:
        """Raises ClientError for an invalid setting or header."""

    def describe_agent(self) -> Json:
        """Return the `localAgent` of the request that starts the job. It holds no secret."""

    def start(self, job: Json) -> None:
        """Call the agent for the job's rows, in the background."""

    def stop(self) -> bool:
        """Cancel the job if it has unreported rows, and return whether it had any."""


@dataclass
class LocalAgentFlags:
    agent_url: Annotated[
        str | None, Option(help="Call this agent from here, in place of a webhook. Implies --wait.")
    ] = None
    protocol: Annotated[str | None, Option(help="Its protocol, as for a webhook.")] = None
    agent_name: Annotated[str | None, Option(help="Its app, assistant or model.")] = None
    request_template: Annotated[
        str | None, Option(help="Its request body: JSON with {{placeholders}}.")
    ] = None
    output_path: Annotated[str | None, Option(help="Where the output is in its reply.")] = None
    output_regex: Annotated[str | None, Option(help="Applied after the output path.")] = None
    stream_mode: Annotated[str | None, Option(help="join or last, for a streamed reply.")] = None
    header: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Sent to that agent, never to the server. Repeatable."),
    ] = None
    timeout: Annotated[
        int | None, Option(min=1, max=3600, help="Seconds for one call to it. Default: 60.")
    ] = None
    concurrency: Annotated[
        int | None,
        Option(min=1, max=1000, help=f"Calls to it at once. Default: {DEFAULT_CONCURRENCY}."),
    ] = None

    def run_job(self, gate: Gate, prepare_request: Callable[[], JobRequest]) -> None:
        """As `Gate.run_job`. However it ends, no job is left waiting for this process."""
        self._runner: AgentRunner | None = None
        if self.agent_url is None:
            self._reject_agent_flags()
        else:
            gate.wait = True
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # how CI cancels a step
        try:
            gate.run_job(prepare_request)
        finally:
            if self._runner and self._runner.stop():
                print_message(
                    "The run is incomplete. To resume it, use `genai experiments retry` "
                    "with the same agent flags."
                )

    def start_job(self, post_job: Callable[..., Json]) -> Json:
        """`post_job` takes further fields of its request's body as keyword arguments."""
        if self.agent_url is None:
            return post_job()
        self._runner = self._create_runner()
        job = post_job(localAgent=self._runner.describe_agent())
        self._runner.start(job)
        return job

    def _reject_agent_flags(self) -> None:
        for field in fields(self):
            if getattr(self, field.name) is not None:
                flag = f"--{field.name.replace('_', '-')}"
                raise BadParameter("it needs --agent-url.", param_hint=flag)

    def _create_runner(self) -> AgentRunner:
        settings = omit_none(
            url=self.agent_url,
            protocol=self.protocol,
            agent_name=self.agent_name,
            request_template=self.request_template,
            output_path=self.output_path,
            output_regex=self.output_regex,
            stream_mode=self.stream_mode,
            timeout_seconds=self.timeout,
        )
        runner_class: type[AgentRunner] = entry_points(group="evalhub.runners")["local"].load()
        headers, concurrency = parse_headers(self.header) or {}, self.concurrency
        return runner_class(
            create_client("cli"), settings, headers, concurrency or DEFAULT_CONCURRENCY
        )
