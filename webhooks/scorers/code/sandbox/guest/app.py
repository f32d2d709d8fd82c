"""The sandbox's entry point.

This module is imported once, at build time, and the interpreter's memory is then frozen into the
component. Every call starts from a copy of that memory.
"""

import builtins
import gc
import io
import json
import os
import random
import reprlib
import sys
import traceback
from types import CodeType, ModuleType
from typing import Any

import wit  # type: ignore[import-not-found]  # generated from world.wit during the build

from . import modules, runtime
from .limits import FILENAME, MAX_MEMORY_MB, MAX_TEXT_LENGTH

_TOOL = 0
_evaluator = ModuleType("evaluator")


@wit.guest
class Sandbox:
    def run(self, request: str) -> str:
        random.seed()
        # By line, so that what was printed before a timeout is not lost.
        sys.stdout = sys.stderr = logs = io.TextIOWrapper(
            io.BufferedWriter(io.FileIO(1, "w")), "utf-8", "replace", line_buffering=True
        )
        try:
            return _encode_response({"scores": _run_evaluator(json.loads(request))})
        except BaseException as error:
            if isinstance(error, MemoryError):
                _release_memory(error)
            return _encode_response({"error": _describe_error(error)})
        finally:
            logs.close()


def _run_evaluator(request: dict[str, Any]) -> list[dict[str, Any]]:
    experiment = request["experiment"]
    ctx = runtime.EvaluationContext(
        observation=runtime.ObservationContext(**request["observation"]),
        experiment=experiment and runtime.ExperimentContext(**experiment),
        trace=runtime.TraceContext(**request["trace"]),
        params=request["params"],
    )
    code = compile(request["source"], FILENAME, "exec")
    _watch_lines(code)
    namespace = vars(_evaluator)
    namespace["ctx"] = ctx
    exec(code, namespace)
    if not callable(evaluate := namespace.get("evaluate")):
        raise runtime.InvalidResult("the source must define a function evaluate(ctx)")
    result = evaluate(ctx)
    if not isinstance(result, runtime.EvaluationResult):
        raise runtime.InvalidResult(
            "evaluate(ctx) must return EvaluationResult(scores=[Score(...)]), "
            f"not {type(result).__name__}: {reprlib.repr(result)}"
        )
    result.validate()
    return [
        {
            "name": score.name,
            "value": score.value if score.data_type == "CATEGORICAL" else float(score.value),
            "data_type": score.data_type,
            "comment": score.comment and score.comment[:MAX_TEXT_LENGTH],
            "higher_is_better": score.higher_is_better,
            "metadata": score.metadata,
        }
        for score in result.scores
    ]


def _watch_lines(code: CodeType) -> None:
    sys.monitoring.set_local_events(_TOOL, code, sys.monitoring.events.LINE)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _watch_lines(constant)


def _report_line(code: CodeType, line: int) -> Any:
    """Tell the host of each line's first run, as a killed evaluator cannot say where it was.

    The last new line is in the loop that never ends, or is the call that never returns. Later
    runs of a line cost nothing.
    """
    os.write(2, line.to_bytes(4))
    return sys.monitoring.DISABLE


def _release_memory(error: BaseException) -> None:
    vars(_evaluator).clear()
    traceback.clear_frames(error.__traceback__)


def _describe_error(error: BaseException) -> dict[str, Any]:
    line = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == FILENAME:
            line = number
    match error:
        case modules.BlockedImport():
            code, message = "BLOCKED_IMPORT", str(error)
        case runtime.InvalidResult():
            code, message = "INVALID_RESULT", str(error)
        case MemoryError():
            code, message = "MEMORY_LIMIT", f"the evaluator needed more than {MAX_MEMORY_MB} MB"
        case SyntaxError() if error.filename == FILENAME:
            code, message, line = "SYNTAX_ERROR", error.msg, error.lineno
        case _:
            code, message = "RUNTIME_ERROR", f"{type(error).__name__}: {error}".removesuffix(": ")
    return {"code": code, "message": message[:MAX_TEXT_LENGTH], "line": line}


def _encode_response(response: dict[str, Any]) -> str:
    text = json.dumps(response, ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace").decode()  # a lone surrogate cannot cross to the host


modules.preload_modules()
vars(_evaluator).update(
    runtime.PUBLIC, __builtins__=vars(builtins) | {"__import__": modules.import_if_allowed}
)
sys.modules[_evaluator.__name__] = _evaluator  # dataclasses look a class's module up by name
sys.monitoring.use_tool_id(_TOOL, "evalhub")
sys.monitoring.register_callback(_TOOL, sys.monitoring.events.LINE, _report_line)
gc.freeze()  # a collection would otherwise touch, and so copy, every page of the frozen memory
