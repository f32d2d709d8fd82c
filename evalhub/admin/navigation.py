"""The sidebar. Each app's admin module adds its own links."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from evalhub.accounts.roles import Ability
from evalhub.admin.scope import Scope, find_scope

SECTIONS = ("", "Observe", "Evaluate", "Experiment", "Settings", "Server")
SUPERUSER_SECTION = "Server"


@dataclass(frozen=True)
class Link:
    section: str
    title: str
    icon: str  # a Material Symbols name
    url_name: str
    order: int = 50
    ability: Ability = Ability.READ
    also: tuple[str, ...] = ()  # other path prefixes under which the link is the current one


_links = [Link("", "Home", "home", "admin:index")]


def add_link(link: Link) -> None:
    _links.append(link)
    _links.sort(key=lambda link: (SECTIONS.index(link.section), link.order))


def build_shell_context(request: HttpRequest) -> dict[str, Any]:
    scope = find_scope(request)
    if scope is None:
        return {}
    urls = {link: reverse(link.url_name) for link in _links if _is_shown(link, scope)}
    home = _links[0]
    current = home if request.path == urls[home] else None
    for link, url in urls.items():
        if link is not home and request.path.startswith((url, *link.also)):
            current = link
    return {
        "scope": scope,
        "links": [
            {"section": link.section, "link": link, "url": url, "current": link is current}
            for link, url in urls.items()
        ],
        "section_link": current and {"title": current.title, "url": urls[current]},
    }


def _is_shown(link: Link, scope: Scope) -> bool:
    return (
        scope.user.is_superuser
        if link.section == SUPERUSER_SECTION
        else scope.has_ability(link.ability)
    )
