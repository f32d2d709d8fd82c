"""A tea shop's scripted support agent, and a scorer for its answers. Neither calls a model.

Version 1 of the agent misses order numbers written with a `#`, and gives up when its order tool
times out. Version 2 fixes both, and gets the shipping fee wrong.
"""

import re
import time
import zlib
from dataclasses import dataclass
from typing import Any

from evalhub.demo.tracing import Span

USD_PER_TOKEN = 0.00002
STATES = ("packed", "shipped", "out for delivery", "delivered")
POLICIES = {
    "return": "You can return unopened tea within 30 days.",
    "shipping": "Shipping costs $4, and is free above $40.",
    "gift": "Gift cards are valid for 24 months.",
}
_WRONG_FEE = "Shipping costs $6, and is free above $40."
_ORDER_QUESTIONS = (
    "Where is order {}?",
    "Any news on #{}?",
    "Has order {} left your warehouse?",
    "I am still waiting for #{}. Can you check?",
)
_POLICY_QUESTIONS = (
    ("Can I return a tin that I have not opened?", "30 days"),
    ("How long is a gift card valid?", "24 months"),
    ("What does shipping cost?", "costs $4"),
    ("What is your return policy?", "30 days"),
    ("Does my gift card expire?", "24 months"),
    ("Do you charge for shipping?", "costs $4"),
    ("Is it too late to return my tea?", "30 days"),
    ("Can I still use last year's gift card?", "24 months"),
)


@dataclass(frozen=True)
class Question:
    text: str
    expected: str  # what a right answer contains
    topic: str


def build_question(number: int) -> Question:
    if number % 5 == 4:
        return Question(*_POLICY_QUESTIONS[number // 5 % len(_POLICY_QUESTIONS)], "policy")
    order = 1000 + number * 7
    return Question(_ORDER_QUESTIONS[number % 4].format(order), _get_order_state(order), "orders")


def answer_question(text: str, version: int, request: Span) -> str:
    with request.start_child("invoke_agent support", "invoke_agent", text) as agent:
        order = re.search(r"order (\d+)" if version == 1 else r"(?:order |#)(\d+)", text)
        topic = next((word for word in POLICIES if word in text.lower()), None)
        _record_chat(agent, text, "I will look that up.")
        if order:
            reply = _look_up_order(agent, int(order[1]), max_attempts=version)
        elif topic:
            with agent.start_tool_call("search_policies", {"topic": topic}) as tool:
                wrong = version == 2 and topic == "shipping"
                reply = tool.output = _WRONG_FEE if wrong else POLICIES[topic]
        else:
            reply = "Could you tell me your order number?"
        agent.output = _record_chat(agent, text, reply)
    return reply


def score_answer(question: str, reply: str) -> dict[str, Any]:
    order = re.search(r"\d{4,}", question)
    if order and "order number" in reply:
        return {"score": 0.1, "label": "unhelpful", "reason": f"It was already given: {order[0]}."}
    if "later" in reply:
        return {
            "score": 0.4,
            "label": "partial",
            "reason": "Polite, but the customer must ask again.",
        }
    if order:
        return {"score": 1, "label": "helpful", "reason": "Names the order and its state."}
    return {"score": 0.8, "label": "helpful", "reason": "Answers, with no offer of more help."}


def _get_order_state(order: int) -> str:
    return STATES[zlib.crc32(b"%d" % order) % len(STATES)]


def _look_up_order(agent: Span, order: int, *, max_attempts: int) -> str:
    for attempt in range(max_attempts):
        with agent.start_tool_call("lookup_order", {"id": order}) as tool:
            time.sleep(0.03)
            if attempt == 0 and order % 9 == 0:
                time.sleep(0.1)
                tool.error = "The order service timed out."
                continue
            tool.output = {"id": order, "state": _get_order_state(order)}
        return f"Order {order} is {_get_order_state(order)}."
    return "I cannot reach our order system. Please try again later."


def _record_chat(agent: Span, prompt: str, reply: str) -> str:
    with agent.start_child("chat scripted-model", "chat", prompt) as chat:
        time.sleep(0.04 + len(reply) / 1000)
        chat.output = reply
        chat.attributes |= {
            "gen_ai.request.model": "scripted-model",
            "gen_ai.usage.input_tokens": len(prompt.split()),
            "gen_ai.usage.output_tokens": len(reply.split()),
            "gen_ai.usage.cost": len(f"{prompt} {reply}".split()) * USD_PER_TOKEN,
        }
    return reply
