import pytest

from webhooks.endpoints.reasoning import strip_reasoning


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>\nRome?\n</think>\n\nParis", "Paris"),
        ("\n<think></think><thought>Rome?</thought> Paris", "Paris"),
        ("<think>Rome?</think>Close it with </think>\n", "Close it with </think>\n"),
        ("Rome? No.\n</think>\n\nParis", "Paris"),
        ("Rome? No. </think>\nParis", "Paris"),
        ("Rome? No.</think>Paris", "Paris"),
        ("<think>Rome? Or", ""),
    ],
)
def test_reasoning_is_removed(text, expected):
    assert strip_reasoning(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        " Paris\n",
        "End it with `</think>`, or the </think> tag.",
        "The format is:\n<think>\nsteps\n</think>\nanswer",
        '{"reasoning": "It leaks a</think> tag.", "score": 0}',
    ],
)
def test_an_answer_that_mentions_the_tags_is_unchanged(text):
    assert strip_reasoning(text) == text
