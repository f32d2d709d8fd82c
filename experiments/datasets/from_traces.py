"""The question and answer of a stored trace, for a new item."""

from django.core.exceptions import ValidationError

from evalhub.traces.content import Content, read_span_content
from evalhub.traces.spans import find_span
from evalhub.traces.summary import load_trace


def load_source_content(instance_id: int, trace_id: str, span_id: str = "") -> Content:
    """Load the span's content, or the whole trace's if `span_id` is empty or names the root."""
    trace = load_trace(instance_id, trace_id)
    root_span_id = trace and trace.root_span_id
    if trace and root_span_id and span_id.lower() in ("", root_span_id):
        return trace.content
    if not span_id:
        message = "This trace's root span is not stored here, so there is nothing to copy."
        raise ValidationError({"source_trace_id": message})
    if span := find_span(instance_id, trace_id, span_id):
        return read_span_content(span)
    message = "This trace has no such span stored here, so there is nothing to copy."
    raise ValidationError({"source_observation_id": message})


def get_question(content: Content, error_field: str) -> object:
    if content.input is None:
        raise ValidationError({error_field: "There is no input to copy. Is content capture on?"})
    return content.input


def get_answer(content: Content) -> object:
    if content.output is None:
        message = f"There is no answer to copy. {content.no_answer_reason}"
        raise ValidationError({"copy_output": message})
    return content.output
