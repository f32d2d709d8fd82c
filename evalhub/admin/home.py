"""The home page, made of the panels and first steps that apps add."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from evalhub.accounts.roles import Ability
from evalhub.admin.scope import get_scope

GOALS = ("Your first score", "Your first experiment")


@dataclass(frozen=True)
class Panel:
    template: str
    context: Callable[[HttpRequest], dict[str, Any] | None]  # None hides the panel
    order: int = 50
    wide: bool = False


@dataclass(frozen=True)
class Step:
    goal: str  # one of GOALS
    order: int
    title: str
    text: str
    url_name: str
    is_done: Callable[[int], bool]  # given the instance's id
    ability: Ability = Ability.READ
    template: str = ""  # shown under the text until the step is done


_panels: list[Panel] = []
_steps: list[Step] = []


def add_panel(panel: Panel) -> None:
    _panels.append(panel)
    _panels.sort(key=lambda panel: panel.order)


def add_step(step: Step) -> None:
    _steps.append(step)
    _steps.sort(key=lambda step: step.order)


def build_home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    scope = get_scope(request)
    goals = []
    for goal in GOALS:
        steps = [
            {
                "step": step,
                "done": step.is_done(scope.instance.pk),
                "may": scope.has_ability(step.ability),
            }
            for step in _steps
            if step.goal == goal
        ]
        if steps and not steps[-1]["done"]:
            goals.append({"title": goal, "steps": steps})
    shown = [(panel, panel.context(request)) for panel in _panels]
    panels = [(panel, values) for panel, values in shown if values is not None]
    return {**context, "title": "Home", "goals": goals, "panels": panels}
