"""Hugging Face's smolagents, as OpenInference records it."""

from typing import Any

from evalhub.traces.conventions import Convention
from evalhub.traces.conventions.sources import Derived, by_pattern


def _read_task(arguments: Any) -> Any:
    match arguments:
        case {"task": str(task)}:
            return {"role": "user", "content": task}
    return None


CONVENTION = Convention(
    priority=15,
    input_messages=[Derived("input.value", _read_task, "smolagents.max_steps")],
    output_tools=["final_answer"],
    # Only the repr() of the provider's response names the model that answered.
    model=[
        by_pattern(
            "output.value", r"""^\{"role".*?created=\d+, model='([^']+)'""", "llm.model_name"
        )
    ],
)
