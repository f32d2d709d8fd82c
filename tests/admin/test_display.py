import html
import re

import pytest
from django.template import Context, Template
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.admin import display
from evalhub.admin.chat import Message, Part, format_conversation

MARKUP = '"><img src=x>'
KEYS = st.sampled_from(["role", "content", "parts", "type", "name", "message", "messages", "<i>"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('<>&"\\:a1 '),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


def render_template(source, **values):
    return Template("{% load evalhub %}" + source).render(Context(values))


@pytest.mark.parametrize(
    "source",
    [
        "{% content text %}",
        "{% content chat %}",
        "{{ chat|json_block }}",
        "{{ text|snippet }}",
        "{{ text|badge }}",
        "{% bar_chart bars %}",
        '{% column_chart bars "title" %}',
        "{% stat text text text %}",
        "{% card text text %}{% endcard %}",
        "{% empty text text %}{% endempty %}",
        "{% copy_button text %}",
        "{% copyable %}{{ text }}{% endcopyable %}",
    ],
)
def test_components_show_markup_as_text(source):
    chat = [{"role": MARKUP, "content": [MARKUP, {"name": MARKUP, "arguments": {MARKUP: MARKUP}}]}]
    page = render_template(source, text=MARKUP, chat=chat, bars=[display.Bar(MARKUP, 1, MARKUP)])
    assert "<img" not in page
    assert "&lt;img src=x&gt;" in page


@settings(derandomize=True, deadline=None, max_examples=200)
@given(JSON)
def test_any_json_is_shown_whole(value):
    shown = html.unescape(re.sub(r"</?(pre|span)[^>]*>", "", display.render_json_block(value)))
    assert shown == display.format_json(value)
    assert "<i>" not in render_template("{% content value %}", value=value)


@pytest.mark.parametrize(
    ("value", "parts"),
    [
        ([{"role": "assistant", "content": "Hi"}], [Part("Hi")]),
        ({"messages": [{"role": "assistant", "parts": [{"content": "Hi"}]}]}, [Part("Hi")]),
        ({"choices": [{"message": {"role": "assistant", "content": "Hi"}}]}, [Part("Hi")]),
        (
            {"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "[]"}}]},
            [Part("[]", "Calls f")],
        ),
    ],
)
def test_conversations_are_read_in_each_shape(value, parts):
    assert format_conversation(value) == [Message("assistant", parts)]


@pytest.mark.parametrize("value", ["text", {"role": "admin"}, [1], {"messages": "hello"}, None])
def test_other_values_are_not_conversations(value):
    assert format_conversation(value) == []
