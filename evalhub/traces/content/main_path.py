"""The main path of a trace, which runs from its root to the model call that answered.

It avoids tools, and with them sub-agents, as well as retrieval. No convention marks a model call
that only checks or labels the conversation, so such an auxiliary call is known by its name, its
instructions or its reply. It is passed over only where another branch can answer.
"""

import re

from evalhub import jsontext
from evalhub.traces.content.answers import read_answer, read_question
from evalhub.traces.content.spans import MAIN_OPERATIONS, ParsedSpan
from evalhub.traces.conventions import AGENT, LLM

INSTRUCTION_LENGTH = 300  # characters at the start of a prompt, where it states the task
MAX_LABEL_LENGTH = 100  # of a reply that may be a verdict or a title

_AUXILIARY_NAME = re.compile(
    r"""(?ix) guard_?rail | moderation | (safety|toxicity)[\ _-]?check | (?<![a-z])title(?![a-z])
    | (generate|create|chat|thread)title | summari[sz]ation_?middleware | follow[\ _-]?ups?\b"""
)
_AUXILIARY_INSTRUCTION = re.compile(
    r"""(?ix) \b(generate|create|write|suggest|give|provide|produce)\b
        ( [^.\n]{0,20} \b(an?|one)\b [^.\n]{0,40} \btitle | \ title
        | [^.\n]{0,50} \b((chat|conversation|thread)\ title|follow-up\ questions) )\b
    | \b(summari[sz]e|summary\ of|title(\ for|\ of)?|name)
        \ (the|this|our)\ (\w+\ )?(conversation|chat|thread)
    | \bguardrail\b | \bcontent\ moderat | \b(safety|moderation|toxicity)\ (classifier|check|filter)
    | \b(is\ (this|the)|whether|check\ (if|that|the|this))\b
        ( [^.\n]{0,40} \b(message|text|input|output|prompt|request|query|question|response|reply
            |answer|content|conversation|following|user|this|it)s?\b [^.\n]{0,60} | \ )
        \b(safe|unsafe|toxic|harmful|appropriate|policy\ violations?|violates?)\b"""
)
_VERDICT = re.compile(r"(?i)\W*((un)?safe|pass(ed)?|ok|allow(ed)?|block(ed)?|approved|flagged)\W*")


def find_main_path(root: ParsedSpan) -> list[ParsedSpan]:
    if not root.main_path:
        child = _select_final_child(root)
        root.main_path = [root, *(find_main_path(child) if child else ())]
    return root.main_path


def find_first_call(branch: ParsedSpan) -> ParsedSpan:
    """The branch's first model call that recorded messages, or else its innermost span."""
    while branch.model_branches and not (branch.operation == LLM and branch.input.messages):
        branch = branch.model_branches[0]
    return branch


def read_branch_answer(branch: ParsedSpan) -> str:
    """As text, which is empty if there is no answer."""
    values = (read_answer(parsed).value for parsed in find_main_path(branch))
    return next((jsontext.to_text(value) for value in values if value is not None), "")


def is_auxiliary(branch: ParsedSpan, parent: ParsedSpan) -> bool:
    if _uses_tools(branch):
        return False
    call = find_first_call(branch)
    names = f"{branch.span.name} {branch.span.attributes.get('gen_ai.agent.name', '')}"
    # The user may ask for a title or about safety too, so what another branch was also asked
    # is no instruction.
    other = parent.model_branches[-1 if branch is parent.model_branches[0] else 0]
    prompt, other_prompt = _read_prompt(branch), "" if other is branch else _read_prompt(other)
    instruction = "" if prompt in other_prompt else prompt.replace(other_prompt, "")
    return bool(_AUXILIARY_NAME.search(names)) or any(
        _AUXILIARY_INSTRUCTION.search(text[:INSTRUCTION_LENGTH])
        for text in (call.system_prompt or "", instruction)
    )


def _select_final_child(parent: ParsedSpan) -> ParsedSpan | None:
    children = [child for child in parent.children if child.operation in MAIN_OPERATIONS]
    children = sorted(children, key=lambda child: child.span.end_ns)[::-1]
    branches = [child for child in children if child.has_model_call]
    if len(children) == 1 and branches:
        return branches[0]
    # Of two instrumentations that record one call, one may record no content.
    candidates = (
        each for each in branches if _has_content(each) and not is_auxiliary(each, parent)
    )
    if last := next(candidates, None):
        previous = next(candidates, None) if _is_standalone_prompt(last) else None
        return previous if previous and _is_label_for(last, previous) else last
    if parent.operation == LLM:
        return None
    steps = [child for child in children if not child.has_model_call and _has_content(child)]
    return next(iter([*filter(_has_output, steps), *branches, *steps]), None)


def _is_label_for(later: ParsedSpan, earlier: ParsedSpan) -> bool:
    """Whether `later` only adds a verdict or a label to the answer that `earlier` gave."""
    reply, answer = read_branch_answer(later), read_branch_answer(earlier)
    if not reply or not answer:
        return False
    if _VERDICT.fullmatch(reply[:MAX_LABEL_LENGTH]) and answer in _read_prompt(later):
        return True
    follows_agent = later.operation == LLM and (earlier.operation == AGENT or _uses_tools(earlier))
    return follows_agent and len(reply) < min(len(answer), MAX_LABEL_LENGTH)


def _is_standalone_prompt(branch: ParsedSpan) -> bool:
    """Whether the branch starts a conversation of its own, and uses no tools."""
    messages = find_first_call(branch).input.messages
    return not _uses_tools(branch) and all(message.role != "assistant" for message in messages)


def _uses_tools(branch: ParsedSpan) -> bool:
    if branch.has_tool_span:
        return True
    call = find_first_call(branch)
    messages = [*call.output.current_turn, *call.input.current_turn]
    return any(message.role == "tool" or message.select_parts("tool_call") for message in messages)


def _read_prompt(branch: ParsedSpan) -> str:
    return jsontext.to_text(read_question(find_first_call(branch)) or "")


def _has_content(branch: ParsedSpan) -> bool:
    return any(each.error or each.span.has_content for each in branch.walk_main_spans())


def _has_output(branch: ParsedSpan) -> bool:
    return any(each.span.output is not None for each in branch.walk_main_spans())
