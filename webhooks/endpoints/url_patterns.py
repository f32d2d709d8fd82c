"""A webhook's `allowedUrlPatterns`: the other URLs that a run may call with its secrets.

A URL is matched by its parsed scheme, host, port and path, as the HTTP client would call it.
"""

import glob
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from django.core.exceptions import ValidationError

from evalhub.outbound.addresses import Origin, split_url

MAX_URL_PATTERNS = 20

_PATTERN = re.compile(r"(?i)(https?)://([a-z0-9_.*-]+|\[[0-9a-f:.]+\])(:[0-9]+|:\*)?(/[^?#]*)?")
# Servers and proxies resolve these in different ways, so the path that they serve is unknown.
_PARENT_SEGMENT = re.compile(r"[/\\]\.\.(?:[/\\;?#]|\Z)")
_COUNTRY_SUFFIX = re.compile(r"(?:ac|co|com|edu|gov|ne|net|or|org)\.[a-z]{2}")
# Anyone can register a name directly under these. The list covers common cases only.
_SHARED_DOMAINS = frozenset(
    {
        *("vercel.app", "netlify.app", "pages.dev", "workers.dev", "fly.dev", "onrender.com"),
        *("herokuapp.com", "up.railway.app", "run.app", "a.run.app", "azurewebsites.net"),
        *("ngrok.io", "ngrok.app", "ngrok-free.app", "trycloudflare.com", "modal.run"),
    }
)


class OriginPattern(NamedTuple):
    scheme: str
    host: str
    port: int | None  # None matches any port

    def includes(self, other: Origin | OriginPattern) -> bool:
        """A wildcard in `other` is matched only by a wildcard."""
        labels, patterns = other.host.removesuffix(".").split("."), self.host.split(".")
        return (
            self.scheme == other.scheme
            and self.port in (None, other.port)
            and len(labels) == len(patterns)
            and all(map(_matches_wildcards, labels, patterns, strict=True))
        )


class UrlPattern(NamedTuple):
    origin: OriginPattern
    path: str


def parse_url_pattern(text: str) -> UrlPattern:
    if not (match := _PATTERN.fullmatch(text)):
        raise ValidationError(
            "Write each pattern like https://pr-*.preview.example.com/run, "
            "with no user name, query or fragment."
        )
    scheme, host, port, path = match.groups(default="")
    if "*" in host:
        _check_wildcard_host(host.lower().removesuffix("."))
    sample_url = f"{scheme}://{host.replace('*', 'x')}{port.removesuffix(':*')}{path or '/*'}"
    origin, path = split_url(sample_url)
    host = (host.lower() if "*" in host else origin.host).removesuffix(".")
    port_number = None if port == ":*" else origin.port
    return UrlPattern(OriginPattern(origin.scheme, host, port_number), path)


def check_url_patterns(patterns: list[str]) -> None:
    if len(patterns) > MAX_URL_PATTERNS:
        raise ValidationError(f"There can be at most {MAX_URL_PATTERNS} patterns.")
    for pattern in patterns:
        parse_url_pattern(pattern)


def matches_url_patterns(url: str, patterns: Iterable[str]) -> bool:
    """Raises ValidationError if `url` is malformed."""
    origin, target = split_url(url)
    if _PARENT_SEGMENT.search(unquote(unquote(url.partition("?")[0]))):
        return False
    return any(
        pattern.origin.includes(origin)
        and _matches_wildcards(target.partition("?")[0], pattern.path)
        for pattern in map(parse_url_pattern, patterns)
    )


def adds_origin(old_url: str, old_patterns: Iterable[str], new_patterns: Iterable[str]) -> bool:
    """Whether `new_patterns` allow an origin that neither `old_url` nor `old_patterns` did."""
    known = [parse_url_pattern(text).origin for text in old_patterns]
    known.append(OriginPattern(*split_url(old_url)[0]))
    added = (parse_url_pattern(text).origin for text in new_patterns)
    return not all(any(each.includes(origin) for each in known) for origin in added)


def _check_wildcard_host(host: str) -> None:
    prefix, _, domain = host.rpartition("*")
    label_end, _, domain = domain.partition(".")
    is_whole_label = not (prefix.rpartition(".")[2] + label_end).strip("*")
    if (
        "." not in domain
        or domain.rpartition(".")[2].isdigit()
        or _COUNTRY_SUFFIX.fullmatch(domain)
        or (is_whole_label and domain in _SHARED_DOMAINS)
    ):
        raise ValidationError(
            f"The host {host} would send this webhook's secrets to hosts that anyone can own. "
            "Put * in front of a domain of your own, as in pr-*.preview.example.com."
        )


def _matches_wildcards(text: str, pattern: str) -> bool:
    """Only `*` is special. fnmatch is used since it does not backtrack exponentially."""
    return fnmatchcase(text, "*".join(map(glob.escape, pattern.split("*"))))
