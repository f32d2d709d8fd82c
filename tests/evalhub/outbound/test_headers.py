import html
import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.outbound.headers import (
    MASK,
    check_headers,
    check_origin_change,
    has_origin_changed,
    keeps_stored_value,
    merge_headers,
)
from evalhub.outbound.redaction import Redactor

STORED = {"Authorization": "Bearer one", "X-Team": "two"}


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        (["hunter2"], "an object"),
        *(({name: "hunter2"}, "reserved") for name in ("Host", "TraceParent", "Webhook-Id", "TE")),
        *(
            ({name: "a"}, "name of header 1")
            for name in ("", "Key: hunter2", "é", "a\n", "a" * 201)
        ),
        *(({"A": f"hunter2{end}"}, "printable ASCII") for end in ("\n", "\r\nB: c", "\x00", "é")),
        ({"A": 1}, "a string"),
        ({"A": "hunter2" * 3000}, "longer than"),
        ({"Key": "hunter2", "KEY": "b"}, "twice"),
        ({f"H{n}": "" for n in range(51)}, "at most 50"),
    ],
)
def test_headers_that_cannot_be_sent_are_refused_without_quoting_values(headers, cause):
    with pytest.raises(ValidationError, match=cause) as caught:
        check_headers(headers)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("submitted", "merged", "keeps"),
    [
        (None, STORED, True),
        ({}, {}, False),
        ({"authorization": MASK, "New": "3"}, {"authorization": "Bearer one", "New": "3"}, True),
        ({"X-Team": "changed"}, {"X-Team": "changed"}, False),
    ],
)
def test_an_edit_replaces_the_set_but_keeps_masked_values(submitted, merged, keeps):
    assert merge_headers(STORED, submitted) == merged
    assert keeps_stored_value(STORED, submitted) is keeps


def test_a_mask_needs_a_stored_value():
    with pytest.raises(ValidationError, match="Other has no stored value"):
        merge_headers(STORED, {"Other": MASK})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("https://a.example/x", "https://A.example:443/y?z", False),
        ("http://a.example", "https://a.example", False),
        ("https://a.example", "https://b.example", True),
        ("https://a.example", "https://a.example:8443", True),
        ("https://a.example", "http://a.example", True),
        ("https://a.example", "http://a.example:443", True),
    ],
)
def test_which_url_edits_change_the_origin(old, new, expected):
    assert has_origin_changed(old, new) is expected


def test_a_secret_does_not_follow_an_origin_change():
    check_origin_change("https://a.example", "https://b.example", keeps_secret=False)
    with pytest.raises(ValidationError, match="enter the values again"):
        check_origin_change("https://a.example", "https://b.example", keeps_secret=True)


@pytest.mark.parametrize(
    ("values", "text", "shown"),
    [
        (["Bearer tok-123"], "got Bearer tok-123, bad tok-123.", f"got {MASK}, bad {MASK}."),
        ([f"Basic {b64encode(b'ann:hunter2').decode()}"], "ann:hunter2 hunter2", f"{MASK} {MASK}"),
        ([f"Basic {b64encode(b'key-123:').decode()}"], "user key-123", f"user {MASK}"),
        (["session=abcdef123456; lang=en"], "en abcdef123456", f"en {MASK}"),
        (["abcdef", "defghi"], "<abcdefghi>", f"<{MASK}>"),
        (["a/b+c=="], r'"a\/b\u002Bc\u003d\u003d"', f'"{MASK}"'),
        (["1", "", "Basic !"], '{"score": 1}', '{"score": 1}'),
    ],
)
def test_echoed_secrets_are_masked(values, text, shown):
    assert Redactor(values)(text) == shown


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=12))
def test_a_secret_is_masked_however_it_is_escaped(middle):
    secret = f"sk{middle}zq"
    once = json.dumps(secret)[1:-1]
    twice = json.dumps(once)[1:-1]
    redact = Redactor([secret])
    for echo in (secret, once, twice, quote(secret), quote_plus(secret), html.escape(secret)):
        assert redact(f"é{echo}é") == f"é{MASK}é"
