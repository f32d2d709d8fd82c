from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from webhooks.endpoints.url_patterns import matches_url_patterns, parse_url_pattern

PREVIEW = "https://pr-*.preview.example.com/agents/*"


def is_allowed(url, pattern=PREVIEW):
    try:
        return matches_url_patterns(url, [pattern])
    except ValidationError:
        return False


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("https://pr-12.preview.example.com/agents/a/run?debug=1", PREVIEW),
        ("HTTPS://PR-12.Preview.Example.com.:443/agents/run", PREVIEW),
        ("https://a.example.com/any/path", "https://*.example.com"),
        ("http://127.0.0.1:8123/run", "http://127.0.0.1:*/run"),
        ("http://[::1]:8123/run", "http://[::1]:*/run"),
        ("https://shop-git-x-acme.vercel.app/api", "https://shop-*-acme.vercel.app/api"),
    ],
)
def test_matching_url_is_allowed(url, pattern):
    assert is_allowed(url, pattern)


@pytest.mark.parametrize(
    "url",
    [
        "http://pr-1.preview.example.com/agents/run",
        "https://pr-1.preview.example.com:8443/agents/run",
        "https://pr-1.other.preview.example.com/agents/run",
        "https://pr-1.preview.example.com.other.example/agents/run",
        *(f"https://pr-1.example{each}.preview.example.com/agents/run" for each in "/?#@\\"),
        "https://pr-1.preview.example.com@other.example/agents/run",
        "https://pr-1.preview.example.com/other?/agents/run",
        "https://pr-1.preview.example.com/other#/agents/run",
        *(
            f"https://pr-1.preview.example.com/agents/{each}admin"
            for each in ("../", "%2e%2E/", "..%2f", "%252e%252e/", "..;/", "..%5c")
        ),
    ],
)
def test_other_url_is_refused(url):
    assert not is_allowed(url)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab1-.@/?#:\\%*[]。 ", max_size=8))
def test_wildcard_never_leaves_the_domain(text):
    url = f"https://pr-{text}.preview.example.com/agents/run"
    if is_allowed(url):
        assert urlsplit(url).hostname.partition(".")[2] == "preview.example.com"


@pytest.mark.parametrize(
    "pattern",
    [
        *("*", "", "example.com/*", "*://example.com/", "ftp://example.com/"),
        *(f"https://{host}/" for host in ("*", "*.*", "*.com", "*.com.", "*example.com", "pr-*")),
        *(f"https://{host}/" for host in ("example.*", "a.example.com*", "10.*.0.1", "*.co.uk")),
        *("https://*.vercel.app/", "https://user@example.com/", "https://example.com/?a=*"),
        *("https://example.com:99999/", "https://a..example.com/"),
    ],
)
def test_malformed_or_open_pattern_is_refused(pattern):
    with pytest.raises(ValidationError):
        parse_url_pattern(pattern)


def test_pattern_for_a_new_origin_needs_the_secrets_again(api):
    headers = {"X-Key": "stored-value"}
    fields = {"name": "agent", "url": "https://agent.example.com/run", "headers": headers}
    route = f"webhooks/{api.post('webhooks', fields)['id']}"
    api.put(route, {"allowedUrlPatterns": ["https://agent.example.com/previews/*"]})
    refused = api.put(route, {"allowedUrlPatterns": [PREVIEW]}, status=400)
    assert "enter the values again" in str(refused)
    api.put(route, {"allowedUrlPatterns": [PREVIEW], "headers": headers})
    assert api.put(route, api.get(route))["allowedUrlPatterns"] == [PREVIEW]
    for wider in ("https://*.preview.example.com/", "https://pr-*.preview.example.com:*/"):
        api.put(route, {"allowedUrlPatterns": [wider]}, status=400)
    api.put(route, {"allowedUrlPatterns": ["https://pr-1*.preview.example.com/other"]})
    assert api.put(route, {"allowedUrlPatterns": []})["headerNames"] == ["X-Key"]
