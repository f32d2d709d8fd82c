"""Agno, as OpenInference records it."""

from evalhub.traces.conventions import Convention

CONVENTION = Convention(
    joined_output_markers=["agno.agent", "agno.team"],
    control_flow=[r"StopAgentRun\b"],
)
