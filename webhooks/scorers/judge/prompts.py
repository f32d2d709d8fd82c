"""A judge's prompt, and where each of its variables comes from."""

import re
from typing import Any

from django.core.exceptions import ValidationError

from evalhub import jsontext
from webhooks.endpoints.json_paths import MISSING, Path, find_at_path, parse_path
from webhooks.endpoints.templating import TextTemplate
from webhooks.scorers.context import EvaluationContext, Part

# A variable's value: a part of the context, and a path in it.
type Source = tuple[Part, Path]

_TAG_AFTER_VARIABLE = re.compile(r"\}\}\s*</(\w+)>")
_PLAIN_TEXT_PARTS = {Part.INPUT: Part.INPUT_TEXT, Part.OUTPUT: Part.OUTPUT_TEXT}


def quote_variables(*variables: str) -> str:
    """Return prompt text that delimits each variable with a tag."""
    tags = {variable: variable.removesuffix("_text") for variable in variables}
    return "".join(f"\n\n<{tag}>\n{{{{{variable}}}}}\n</{tag}>" for variable, tag in tags.items())


class Prompt:
    def __init__(self, text: str, variable_mapping: Any) -> None:
        sources = _resolve_sources(_parse_mapping(variable_mapping))
        self._template = TextTemplate(text, sources, parse_embedded=True)
        if unmapped := sorted(self._template.unknown_roots):
            raise ValidationError(
                f"Nothing fills the prompt's {{{{{unmapped[0]}}}}}. Map it in a rule, as in "
                f'{{"{unmapped[0]}": "input"}}, or use one of {", ".join(Part)}.'
            )
        self._sources = {variable: sources[variable] for variable in self._template.roots_used}
        self.reads = frozenset(part for part, _ in self._sources.values())
        names = self._template.find_unknown_paths({})  # without values, that is all of them
        self._placeholders = dict(map(self._resolve_placeholder, names))
        tags = "|".join(set(_TAG_AFTER_VARIABLE.findall(text)))
        self._closing_tag = re.compile(rf"</(?=\s*(?:{tags})\s*>)", re.IGNORECASE) if tags else None

    def render(self, context: EvaluationContext) -> str:
        return self._template.render(self._build_values(context), self._escape_closing_tags)

    def get_graded_text(self, context: EvaluationContext) -> str:
        """The values of the variables, without the prompt's own text."""
        values = self._build_values(context).values()
        return "\n".join(jsontext.to_text(value) for value in values if value is not MISSING)

    def find_missing_variables(self, context: EvaluationContext) -> list[str]:
        """Describe the placeholders whose absence leaves nothing sound to grade.

        A whole part, such as the system prompt, may be absent unless all the others are too.
        """
        missing = {
            description: path
            for description, (part, path) in self._placeholders.items()
            if _find_value(context, part, path) in (MISSING, None)
        }
        are_all_missing = len(missing) == len(self._placeholders)
        return [description for description, path in missing.items() if path or are_all_missing]

    def _resolve_placeholder(self, name: str) -> tuple[str, Source]:
        """Return the placeholder's description for messages, and its part and full path."""
        variable, *suffix = parse_path(name)
        part, path = self._sources[str(variable)]
        description = f"{{{{{name}}}}}"
        if path or part != variable:
            segments = (f"[{each}]" if isinstance(each, int) else f".{each}" for each in path)
            description += f" (mapped to {part}{''.join(segments)})"
        return description, (part, (*path, *suffix))

    def _build_values(self, context: EvaluationContext) -> dict[str, Any]:
        return {name: _find_value(context, *source) for name, source in self._sources.items()}

    def _escape_closing_tags(self, text: str) -> str:
        """Graded text that closed its own tag could go on to imitate the instructions."""
        return self._closing_tag.sub(r"<\\/", text) if self._closing_tag else text


def _find_value(context: EvaluationContext, part: Part, path: Path) -> Any:
    value = context.trajectory.as_text() if part == Part.TRAJECTORY else context.get_part(part)
    return find_at_path(value, path, parse_embedded=True)


def _resolve_sources(mapping: dict[str, Source]) -> dict[str, Source]:
    """Each part fills the variable of its own name, unless `mapping` overrides it.

    Managed and default prompts name the plain text, while clients map `input` and `output`.
    """
    sources: dict[str, Source] = {part: (part, ()) for part in Part}
    for recorded, plain in _PLAIN_TEXT_PARTS.items():
        part, path = mapping.get(recorded, (recorded, ()))
        sources[plain] = (part, path) if path else (_PLAIN_TEXT_PARTS.get(part, part), ())
    return sources | mapping


def _parse_mapping(mapping: Any) -> dict[str, Source]:
    """Oodle's CLI sends an object of sources, and its Terraform provider a list of entries."""
    if isinstance(mapping, list):
        mapping = dict(map(_parse_entry, mapping))
    if not isinstance(mapping, dict | None):
        raise ValidationError('Must be an object such as {"question": "input"}, or a list.')
    return {variable: _parse_source(variable, text) for variable, text in (mapping or {}).items()}


def _parse_entry(entry: Any) -> tuple[str, str]:
    match entry:
        case {"templateVariable": str(variable), "selectedColumnId": str(column)} if isinstance(
            selector := entry.get("jsonSelector") or "$", str
        ) and selector.startswith("$"):
            if entry.get("objectName"):
                raise ValidationError("objectName is unsupported: a judge reads the scored span.")
            return variable, column.replace("expectedOutput", "expected_output") + selector[1:]
    raise ValidationError(
        "Each entry needs templateVariable and selectedColumnId, and may have a jsonSelector "
        "such as $.question."
    )


def _parse_source(variable: str, text: Any) -> Source:
    path = parse_path(text) if isinstance(text, str) else ()
    if not path or path[0] not in Part:
        raise ValidationError(
            f"{variable!r} must map to one of {', '.join(Part)}, or to a path in one, such as "
            "input.question."
        )
    return Part(str(path[0])), path[1:]
